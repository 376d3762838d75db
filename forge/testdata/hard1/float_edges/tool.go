// Observes signed zeros, NaN keys and float32 rounding.
package float_edges

import (
	"cmp"
	"context"
	"fmt"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	z := float64(in.N - 3)
	nz, nan := -z, z/z
	p(1/nz, -0.0, nz, nz == z, min(z, nz), max(nz, z), min(nan, 1), nan != nan, !(nan < 1), nan >= 1)
	m := map[float64]int{z: 1}
	m[nz]++
	m[nan]++
	m[nan]++
	delete(m, nan)
	p(len(m), m[0], m[nan])
	clear(m)
	f := float32(1 << 24)
	f++
	p(len(m), f, float32(f+1)-f, float64(float32(z+0.1)), int(z-2.9), cmp.Compare(nan, nz))
	return out, nil
}
