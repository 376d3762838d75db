// Computes the magnitude spectrum of a signal.
package fft_peaks

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
)

// Input is the tool's arguments.
type Input struct {
	// samples; the length must be a power of two
	Samples []float64 `json:"samples"`
}

func fft(x []complex128) []complex128 {
	n := len(x)
	if n == 1 {
		return x
	}

	var halves [2][]complex128
	for i, v := range x {
		halves[i&1] = append(halves[i&1], v)
	}
	even, odd := fft(halves[0]), fft(halves[1])
	out := make([]complex128, n)
	for k := range n / 2 {
		t := cmplx.Exp(-2i*math.Pi*complex(float64(k)/float64(n), 0)) * odd[k]
		out[k], out[k+n/2] = even[k]+t, even[k]-t
	}
	return out
}

func Run(ctx context.Context, in Input) ([]string, error) {
	x := make([]complex128, len(in.Samples))
	for i, s := range in.Samples {
		x[i] = complex(s, 0)
	}

	var out []string
	for _, c := range fft(x) {
		out = append(out, fmt.Sprintf("%.3f |%.3f|", c, math.Hypot(real(c), imag(c))))
	}
	return out, nil
}
