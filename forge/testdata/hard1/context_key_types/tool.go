// Keeps context keys of look-alike types apart.
package context_key_types

import (
	"context"
	"fmt"
	"io"
)

type Input struct{ N int }

type k1 struct{}
type k2 struct{}
type n1 int
type key[T any] struct{}
type Over struct{ context.Context }

func (o Over) Value(k any) any {
	if k == (k2{}) {
		return "over"
	}
	return o.Context.Value(k)
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	outer := k1{}
	type k1 struct{}
	keys := []any{outer, k1{}, k2{}, struct{}{}, n1(0), 0, key[int]{}, key[n1]{}}
	for i, k := range keys {
		ctx = context.WithValue(ctx, k, i)
	}
	c, cancel := context.WithCancelCause(Over{ctx})
	cancel(io.EOF)
	for _, k := range keys {
		p(ctx.Value(k), c.Value(k))
	}
	p(context.Cause(c), c.Err())
	return out, nil
}
