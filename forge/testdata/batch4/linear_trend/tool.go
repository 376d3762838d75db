// Fits a line to a series and flags outliers.
package linear_trend

import (
	"context"
	"math"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// equally spaced measurements
	Values []int `json:"values"`
	// outlier threshold in standard deviations
	Sigma float64 `json:"sigma"`
}

type Real interface{ ~int | ~float64 }

func dot[A, B Real](a []A, b []B) (s float64) {
	for i := range a {
		s += float64(a[i]) * float64(b[i])
	}
	return
}

func tabulate[T any](n int, f func(int) T) []T {
	out := make([]T, n)
	for i := range out {
		out[i] = f(i)
	}
	return out
}

type Fit struct {
	Slope, Intercept float32
	Outliers         []int
	Spark            string
}

func Run(ctx context.Context, in Input) (Fit, error) {
	ys, n := in.Values, len(in.Values)
	xs := tabulate(n, func(i int) float64 { return float64(i) - float64(n-1)/2 })
	slope, mean := dot(xs, ys)/dot(xs, xs), dot(ys, slices.Repeat([]int{1}, n))/float64(n)
	res := tabulate(n, func(i int) float64 { return float64(ys[i]) - mean - slope*xs[i] })
	fit := Fit{Slope: float32(slope), Intercept: float32(mean + slope*xs[0])}
	for i, r := range res {
		if math.Abs(r) > in.Sigma*math.Sqrt(dot(res, res)/float64(n)) {
			fit.Outliers = append(fit.Outliers, i)
		}
	}
	fit.Spark = string(tabulate(n, func(i int) rune { return '▁' + rune(7*ys[i]/slices.Max(ys)) }))
	return fit, nil
}
