// Calls, sends, ranges and builds through constrained parameters.
package generic_func_chan_core

import (
	"context"
	"fmt"
)

type Input struct{ N int }

func Call[Fn ~func(A) A, A any](f Fn, a A) A { defer f(a); return f(f(a)) }
func Fill[C ~chan E, E any](e ...E) C {
	c := make(C, len(e))
	for _, x := range e {
		c <- x
	}
	close(c)
	return c
}
func Lit[S ~struct{ X, Y int }]() *S { return &S{Y: 2} }
func Ptrs[P *E, E ~[]int]() []P      { return []P{{1}, {2, 3}} }
func Drain[C chan int | <-chan int](c C) (n int) {
	for v := range c {
		n += v
	}
	return
}

type Pt struct{ X, Y int }
type Q chan string

func (q Q) Pop() string { return <-q }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	n := 0
	r := Call(func(s string) string { n++; return s + s }, "a")
	p(r, n, Fill[Q]("x").Pop(), fmt.Sprintf("%#v", Lit[Pt]()), *Ptrs[*[]int]()[1], Drain((<-chan int)(Fill[chan int](1, 2))))
	return out, nil
}
