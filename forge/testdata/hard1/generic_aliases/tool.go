// Checks the identity of generic aliases.
package generic_aliases

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type Set[T comparable] = map[T]struct{}
type Pair[A, B any] struct {
	L A
	R B
}

func (q Pair[X, Y]) Swap() Pair[Y, X] { return Pair[Y, X]{q.R, q.L} }

type Named[T any] = Pair[string, T]
type Holder struct{ Named[int] }

func size[T comparable](s Set[T]) int { return len(s) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	h := Holder{Named[int]{"a", in.N}}
	_, ok := any(h.Named).(Pair[string, int])
	p(ok, h.Swap(), h.Swap().Swap() == h.Named, size(map[int]struct{}{1: {}}))
	p(fmt.Sprintf("%T %T %+v", Set[byte]{}, h.Swap(), h))
	return out, nil
}
