// Computes one-time passwords for given instants.
package totp_codes

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"hash"
	"math"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// base32 test secret
	Secret string `json:"secret"`
	// Unix times
	Times []int64 `json:"times"`
	// code length
	Digits int `json:"digits"`
}

const period = 30 * time.Second

type generator struct {
	newHash func() hash.Hash
	key     []byte
}

func (g generator) code(t time.Time, digits int) string {
	mac := hmac.New(g.newHash, g.key)
	binary.Write(mac, binary.BigEndian, t.Unix()/int64(period.Seconds()))
	sum := mac.Sum(nil)
	n := binary.BigEndian.Uint32(sum[sum[len(sum)-1]&0xf:]) &^ (1 << 31)
	return fmt.Sprintf("%0*d", digits, n%uint32(math.Pow10(digits)))
}

func Run(ctx context.Context, in Input) (map[time.Time][]string, error) {
	key, err := base32.StdEncoding.DecodeString(in.Secret)
	if err != nil {
		return nil, err
	}
	out := map[time.Time][]string{}
	for _, sec := range in.Times {
		t := time.Unix(sec, 0).UTC()
		for _, g := range []generator{{sha1.New, key}, {sha256.New, key}} {
			out[t] = append(out[t], g.code(t, in.Digits))
		}
	}
	return out, nil
}
