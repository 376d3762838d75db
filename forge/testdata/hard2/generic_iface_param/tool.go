// Instantiates generics with interface types.
package generic_iface_param

import (
	"context"
	"fmt"
	"time"
)

type Input struct{ N int }

func Zero[T any]() any { var z T; return z }
func Eq[T comparable](a, b T) (r any) {
	defer func() {
		if e := recover(); e != nil {
			r = "panic"
		}
	}()
	return a == b
}
func Cast[T any](v any) bool { _, ok := v.(T); return ok }

type Opt[T any] struct{ V T }

func Mixed[T comparable](a T, b any) bool { return a == b }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(Zero[error]() == nil, Zero[*int]() == nil, Eq[any](1, 1.0), Eq[any]([]int{}, []int{}), Eq(Opt[any]{Zero[func()]()}, Opt[any]{Zero[func()]()}))
	p(Cast[any](nil), Cast[fmt.Stringer](time.May), Cast[Opt[any]](Opt[interface{}]{}), Cast[Opt[error]](Opt[interface{ Error() string }]{}))
	p(Mixed(1, 1), Mixed[error](nil, nil), Mixed[int8](1, 1))
	p(fmt.Sprintf("%T %T", Opt[interface {
		M()
		fmt.Stringer
	}]{}, Opt[struct {
		A int "t"
	}]{}))
	return out, nil
}
