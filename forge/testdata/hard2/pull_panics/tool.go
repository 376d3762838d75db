// Pulls from iterators that defer, stop early and panic.
package pull_panics

import (
	"context"
	"fmt"
	"iter"
)

type Input struct{ N int }

type Tree[T any] struct {
	L, R *Tree[T]
	V    T
}

func (t *Tree[T]) All(y func(T) bool) {
	if t == nil {
		return
	}
	for v := range t.L.All {
		if !y(v) {
			return
		}
	}
	if y(t.V) {
		t.R.All(y)
	}
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	next, stop := iter.Pull((&Tree[string]{&Tree[string]{V: "a"}, &Tree[string]{V: "c"}, "b"}).All)
	p(next())
	p(next())
	stop()
	p(next())
	n2, s2 := iter.Pull2(func(y func(Input, error) bool) { defer p("cleanup"); y(in, nil); panic(in) })
	defer s2()
	p(n2())
	defer func() { p(recover().(Input).N); p(n2()) }()
	n2()
	return out, nil
}
