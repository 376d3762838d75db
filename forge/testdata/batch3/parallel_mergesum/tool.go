// Computes statistics by splitting work across futures.
package parallel_mergesum

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// the numbers
	Values []int64 `json:"values"`
}

type Future[T any] struct {
	done chan struct{}
	v    T
}

func Async[T any](f func() T) *Future[T] {
	fu := &Future[T]{done: make(chan struct{})}
	go func() { defer close(fu.done); fu.v = f() }()
	return fu
}

func (f *Future[T]) Await() T { <-f.done; return f.v }

type Stats struct{ Sum, Prefix, Suffix, Best int64 }

func (a Stats) combine(b Stats) Stats {
	return Stats{
		Sum:    a.Sum + b.Sum,
		Prefix: max(a.Prefix, a.Sum+b.Prefix),
		Suffix: max(b.Suffix, b.Sum+a.Suffix),
		Best:   max(a.Best, b.Best, a.Suffix+b.Prefix),
	}
}

func reduce[T, R any](xs []T, leaf func(T) R, join func(R, R) R) R {
	if len(xs) == 1 {
		return leaf(xs[0])
	}
	left := Async(func() R { return reduce(xs[:len(xs)/2], leaf, join) })
	right := reduce(xs[len(xs)/2:], leaf, join)
	return join(left.Await(), right)
}

func Run(ctx context.Context, in Input) (Stats, error) {
	return reduce(in.Values, func(v int64) Stats { return Stats{v, v, v, v} }, Stats.combine), nil
}
