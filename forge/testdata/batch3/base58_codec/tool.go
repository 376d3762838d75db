// Encodes bytes in base58 and decodes them again.
package base58_codec

import (
	"bytes"
	"context"
	"encoding/hex"
	"math/big"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// bytes in hex
	Hex string `json:"hex"`
}

const alphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"

const radix = int64(len(alphabet))

func encode(b []byte) string {

	var out []byte
	for n, rem := new(big.Int).SetBytes(b), new(big.Int); n.Sign() > 0; {
		n.DivMod(n, big.NewInt(radix), rem)
		out = append(out, alphabet[rem.Int64()])
	}
	out = append(out, bytes.Repeat([]byte{alphabet[0]}, len(b)-len(bytes.TrimLeft(b, "\x00")))...)
	slices.Reverse(out)
	return string(out)
}

func decode(s string) []byte {

	var n big.Int
	for _, c := range s {
		n.Mul(&n, big.NewInt(radix)).Add(&n, big.NewInt(int64(strings.IndexRune(alphabet, c))))
	}
	return append(make([]byte, len(s)-len(strings.TrimLeft(s, "1"))), n.Bytes()...)
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	raw, err := hex.DecodeString(in.Hex)
	s := encode(raw)
	return map[string]any{"base58": s, "bytes": decode(s), "same": bytes.Equal(raw, decode(s))}, err
}
