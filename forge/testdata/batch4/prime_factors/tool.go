// Factors numbers and tests large ones with modular arithmetic.
package prime_factors

import (
	"context"
	"iter"
	"maps"
	"math/bits"
)

// Input is the tool's arguments.
type Input struct {
	// numbers to factor
	Numbers []uint64 `json:"numbers"`
	// numbers for a Fermat test
	Large []uint64 `json:"large"`
}

func powMod(b, e, m uint64) uint64 {
	mul := func(x, y uint64) uint64 { hi, lo := bits.Mul64(x, y); return bits.Rem64(hi, lo, m) }
	r := uint64(1)
	for ; e > 0; e, b = e>>1, mul(b, b) {
		if e&1 != 0 {
			r = mul(r, b)
		}
	}
	return r
}

func factors(n uint64) iter.Seq2[uint64, int] {
	return func(yield func(uint64, int) bool) {
		for p := uint64(2); p*p <= n; p++ {
			k := 0
			for ; n%p == 0; n /= p {
				k++
			}
			if k > 0 && !yield(p, k) {
				return
			}
		}
		if n > 1 {
			yield(n, 1)
		}
	}
}

func Run(ctx context.Context, in Input) (map[uint64]any, error) {
	out := map[uint64]any{}
	for _, n := range in.Numbers {
		out[n] = maps.Collect(factors(n))
	}
	for _, n := range in.Large {
		out[n] = powMod(2, n-1, n)
	}
	return out, nil
}
