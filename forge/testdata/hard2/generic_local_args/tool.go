// Instantiates one generic with same-named local types.
package generic_local_args

import (
	"context"
	"fmt"
	"time"
)

type Input struct{ N int }

type Box[T any] struct{ V T }

func (Box[_]) Kind() string      { return "box" }
func (b Box[T]) Same(x any) bool { _, ok := x.(Box[T]); return ok }
func one() any                   { type L int; return Box[L]{} }
func Rev[T any](xs ...T) (r []T) {
	type node struct {
		v    T
		next *node
	}
	var h *node
	for _, x := range xs {
		h = &node{x, h}
	}
	for ; h != nil; h = h.next {
		r = append(r, h.v)
	}
	return
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	type L int
	type E struct {
		Box[L]
		time.Month
	}
	a := Box[L]{}
	{
		type L string
		p(a.Same(Box[L]{}), a.Same(a), a.Same(one()), Rev[L]("x", "y"))
	}
	p(Rev(E{Month: 1}, E{Month: 2}), any(E{}).(interface{ Kind() string }).Kind())
	return out, nil
}
