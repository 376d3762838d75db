// Tests membership with a Bloom filter.
package bloom_probe

import (
	"context"
	"fmt"
	"math/bits"
)

// Input is the tool's arguments.
type Input struct {
	// members
	Add []string `json:"add"`
	// values to test
	Probe []string `json:"probe"`
}

type Bloom struct{ words [2]uint64 }

func positions[S ~string | ~[]byte](s S) (ps [3]uint) {

	const (
		offset = 14695981039346656037
		prime  = 1<<40 + 1<<8 + 0xb3
	)

	var h uint64 = offset
	for i := 0; i < len(s); i++ {
		h = (h ^ uint64(s[i])) * prime
	}
	for i := range &ps {
		ps[i] = uint(bits.RotateLeft64(h, -21*i) % 128)
	}
	return ps
}

func (b *Bloom) Add(s string) {
	for _, p := range positions(s) {
		b.words[p/64] |= 1 << (p % 64)
	}
}

func (b Bloom) Has(s []byte) bool {
	for _, p := range positions(s) {
		if b.words[p>>6]>>(p&63)&1 == 0 {
			return false
		}
	}
	return true
}

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var b Bloom
	for _, s := range in.Add {
		b.Add(s)
	}
	out := map[string]any{"_bits": fmt.Sprintf("%016x", b.words)}
	for _, s := range in.Probe {
		out[s] = b.Has([]byte(s))
	}
	return out, nil
}
