// Decodes protobuf wire format without a schema.
package proto_wire

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
)

// Input is the tool's arguments.
type Input struct {
	// the message in hex
	Hex string `json:"hex"`
}

type Field struct {
	Num    uint64 `json:"num"`
	Value  any    `json:"value"`
	Zigzag *int64 `json:"zigzag,omitempty"`
}

func Run(ctx context.Context, in Input) ([]Field, error) {
	data, err := hex.DecodeString(in.Hex)
	if err != nil {
		return nil, err
	}
	varint := func() (v uint64) {
		for shift := 0; ; shift += 7 {
			b := data[0]
			data = data[1:]
			v |= uint64(b&0x7f) << shift
			if b < 0x80 {
				return
			}
		}
	}

	var out []Field
	for len(data) > 0 {
		key := varint()
		f := Field{Num: key >> 3}
		switch key & 7 {
		case 0:
			v := varint()
			f.Value, f.Zigzag = v, new(int64(v>>1)^-int64(v&1))
		case 2:
			n := varint()
			f.Value, data = string(data[:n]), data[n:]
		case 5:
			f.Value, data = math.Float32frombits(binary.LittleEndian.Uint32(data)), data[4:]
		default:
			return nil, fmt.Errorf("wire type %d", key&7)
		}
		out = append(out, f)
	}
	return out, nil
}
