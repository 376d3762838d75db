// Packs signed deltas into a fixed number of bits each.
package bit_packer

import (
	"context"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// the series
	Values []int16 `json:"values"`
	// bits per delta
	Bits uint `json:"bits"`
}

type Signed interface{ ~int8 | ~int16 | ~int32 }

type bitstream struct {
	data []byte
	w, r uint
}

func (s *bitstream) put(v uint32, n uint) {
	for i := range n {
		if s.w%8 == 0 {
			s.data = append(s.data, 0)
		}
		s.data[s.w/8] |= byte(v>>(n-1-i)&1) << (7 - s.w%8)
		s.w++
	}
}

func get[T Signed](s *bitstream, n uint) T {

	var v int32
	for range n {
		v <<= 1
		v |= int32(s.data[s.r>>3] >> (^s.r & 7) & 1)
		s.r++
	}
	return T(v << (32 - n) >> (32 - n))
}

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var s bitstream
	for i, v := range in.Values[1:] {
		s.put(uint32(v-in.Values[i]), in.Bits)
	}
	back := in.Values[:1:1]
	for s.r < s.w {
		back = append(back, back[len(back)-1]+get[int16](&s, in.Bits))
	}
	return map[string]any{"packed": fmt.Sprintf("%08b", s.data), "back": back}, nil
}
