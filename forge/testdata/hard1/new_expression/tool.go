// Uses Go 1.26's new with expressions.
package new_expression

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type T struct{ A [2]int }

func (t *T) Inc() *T     { t.A[0]++; return t }
func ptr[V any](v V) **V { return new(new(v)) }

type Lv uint8

const Hi Lv = 9

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	t := T{}
	q := new(t).Inc().Inc()
	p(t, *q, **ptr("s"), *new(in.N * 2), *new(in.N > 1), *new(error(nil)))
	p(fmt.Sprintf("%T %T %T %T %T %T", new(1), new('a'), new(1.5), new(Hi), new(Lv), new(t.Inc)))
	Lv := 4
	p(*new(Lv), new(Lv) == new(Lv))
	return out, nil
}
