// Lists Hamming numbers from lazily evaluated streams.
package lazy_streams

import (
	"context"
	"sync"
)

// Input is the tool's arguments.
type Input struct {
	// how many numbers
	Count int `json:"count"`
}

type stream[T any] struct {
	head T
	tail func() *stream[T]
}

func cons[T any](h T, rest func() *stream[T]) *stream[T] { return &stream[T]{h, sync.OnceValue(rest)} }

func (s *stream[T]) apply(f func(T) T) *stream[T] {
	return cons(f(s.head), func() *stream[T] { return s.tail().apply(f) })
}

type ints = stream[int]

func union(a, b *ints) *ints {
	h := min(a.head, b.head)
	skip := func(s *ints) *ints {
		if s.head == h {
			return s.tail()
		}
		return s
	}
	return cons(h, func() *ints { return union(skip(a), skip(b)) })
}

func Run(ctx context.Context, in Input) ([]int, error) {
	times := func(k int) func(int) int { return func(n int) int { return n * k } }

	var all *ints
	all = cons(1, func() *ints { return union(all.apply(times(2)), union(all.apply(times(3)), all.apply(times(5)))) })

	var out []int
	for s := all; len(out) < in.Count; s = s.tail() {
		out = append(out, s.head)
	}
	return out, nil
}
