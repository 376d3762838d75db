// Computes windowed means and maxima with iterator adapters.
package moving_stats

import (
	"context"
	"iter"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// the series
	Values []int `json:"values"`
	// window length
	Window int `json:"window"`
}

type Number interface{ ~int | ~int64 | ~float64 }

func Windows[T any](seq iter.Seq[T], n int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		var buf []T
		for v := range seq {
			if buf = append(buf, v); len(buf) > n {
				buf = buf[1:]
			}
			if len(buf) == n && !yield(buf) {
				return
			}
		}
	}
}

func Map[A, B any](seq iter.Seq[A], f func(A) B) iter.Seq[B] {
	return func(yield func(B) bool) {
		for v := range seq {
			if !yield(f(v)) {
				return
			}
		}
	}
}

func Mean[T Number](xs []T) float64 {
	var s T
	for _, x := range xs {
		s += x
	}
	return float64(s) / float64(len(xs))
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	w := Windows(slices.Values(in.Values), in.Window)
	return map[string]any{
		"mean": slices.Collect(Map(w, Mean)),
		"max":  slices.Collect(Map(w, slices.Max[[]int])),
	}, nil
}
