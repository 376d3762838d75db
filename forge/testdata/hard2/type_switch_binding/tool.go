// Checks the type and the copy that each type-switch clause binds.
package type_switch_binding

import (
	"context"
	"fmt"
	"io"
	"reflect"
)

type Input struct{ N int }

type P struct{ X int }

func (P) Error() string      { return "P" }
func static[T any](T) string { return reflect.TypeOf((*T)(nil)).Elem().String() }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var fs []func() any
	for _, e := range []error{P{1}, &P{2}, nil, io.EOF} {
		switch n := len(fs); v := e.(type) {
		default:
			p(static(v), n)
		case P:
			v.X += 10
			p(static(v), e.(P).X)
			fs = append(fs, func() any { v.X++; return v.X })
		case *P, nil:
			p(static(v), v == nil)
			v = io.EOF
			p(e == v)
		case interface{ Unwrap() error }:
			p(static(v))
		}
	}
	p(fs[0](), fs[0]())
	calls := 0
	switch func() any { calls++; return 1 }().(type) {
	case string, bool:
	case float64:
	}
	p(calls)
	return out, nil
}
