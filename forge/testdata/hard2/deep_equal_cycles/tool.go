// Compares cyclic and look-alike values with DeepEqual.
package deep_equal_cycles

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
)

type Input struct{ N int }

type L struct {
	next *L
	v    any
}
type M map[string]M
type P *P
type I interface{ Self() I }

func (l *L) Self() I { return l.next }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	a, b := &L{}, &L{}
	a.next, b.next = a, &L{next: b}
	m := M{}
	m["m"] = m
	var q P
	q = &q
	p(reflect.DeepEqual(a, b), reflect.DeepEqual(m, m["m"]["m"]), **q == q, I(a).Self().Self() == I(a))
	p(reflect.DeepEqual([]I{a}, []any{a}), reflect.DeepEqual(L{v: M{}}, L{v: map[string]M{}}), reflect.DeepEqual([]I{nil}, make([]I, 1)))
	_, err := json.Marshal(m)
	p(err, fmt.Sprintf("%T", *q))
	return out, nil
}
