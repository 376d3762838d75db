// Encodes structs with blank, unexported and named fields.
package binary_blank_fields

import (
	"context"
	"encoding/binary"
	"fmt"
)

type Input struct{ N int }

type Kind uint16
type Hdr struct {
	K  Kind
	_  [2]byte
	Z  complex64
	Ok [2]bool
}
type low struct{ a, b int8 }
type Rev struct{ binary.ByteOrder }

func (r Rev) PutUint16(b []byte, v uint16) { r.ByteOrder.PutUint16(b, ^v) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	b, err := binary.Append(nil, Rev{binary.BigEndian}, Hdr{K: 258, Z: 1i, Ok: [2]bool{1: true}})
	p(b, err, binary.Size(Hdr{}), binary.Size([]low{{}, {}}), binary.Size(in))
	b[2] = 9
	var h Hdr
	n, err := binary.Decode(b, binary.LittleEndian, &h)
	p(n, err, fmt.Sprintf("%+v", h))
	p(binary.Append(nil, binary.BigEndian, low{-1, 2}))
	return out, nil
}
