// Compares interfaces holding look-alike, NaN and uncomparable values.
package iface_equality

import (
	"context"
	"fmt"
	"math"
	"runtime"
)

type Input struct{ N int }

type A struct{ X any }
type B struct{ X any }
type Blank struct {
	_ int
	N int
}

func eq(a, b any) (s string) {
	defer func() {
		if r := recover(); r != nil {
			s = r.(runtime.Error).Error()
		}
	}()
	return fmt.Sprint(a == b)
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	type Sl []int
	nan := math.NaN()
	p(eq(A{1}, A{1}), eq(A{1}, B{1}), eq(A{nan}, A{nan}), eq(A{A{}}, A{B{}}))
	p(eq(Sl{}, []int{}), eq(Sl{}, Sl{}))
	p(eq(A{eq}, A{eq}), eq([2]any{1, Sl{}}, [2]any{2, Sl{}}))
	p(eq(Blank{1, 2}, Blank{3, 2}), eq([0]func(){}, [0]func(){}), eq((*A)(nil), (*B)(nil)))
	return out, nil
}
