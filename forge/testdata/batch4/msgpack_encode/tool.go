// Encodes a record as MessagePack using reflection.
package msgpack_encode

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"reflect"
)

// Input is the tool's arguments.
type Input struct {
	// the record to encode
	Record Record `json:"record"`
}

type Record struct {
	ID    uint16
	Name  string
	Tags  []string
	Delta int8
	On    bool
	Next  *Record
}

func pack(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Pointer:
		return pack(b, v.Elem())
	case reflect.Bool:
		if v.Bool() {
			return append(b, 0xc3)
		}
		return append(b, 0xc2)
	case reflect.Int8:
		return append(b, 0xd0, byte(v.Int()))
	case reflect.Uint16:
		return binary.BigEndian.AppendUint16(append(b, 0xcd), uint16(v.Uint()))
	case reflect.String:
		return append(append(b, 0xa0|byte(v.Len())), v.String()...)
	case reflect.Slice:
		b = append(b, 0x90|byte(v.Len()))
		for i := range v.Len() {
			b = pack(b, v.Index(i))
		}
	case reflect.Struct:
		at := len(b)
		b = append(b, 0x80)
		for _, f := range reflect.VisibleFields(v.Type()) {
			if fv := v.FieldByIndex(f.Index); !fv.IsZero() {
				b[at]++
				b = pack(pack(b, reflect.ValueOf(f.Name)), fv)
			}
		}
	default:
		b = append(b, 0xc0)
	}
	return b
}

func Run(ctx context.Context, in Input) (string, error) {
	return hex.EncodeToString(pack(nil, reflect.ValueOf(&in.Record))), nil
}
