// Evaluates the operands of compound assignment once.
package op_assign_once

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type T struct {
	n int
	s string
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	calls := 0
	m, t := map[int][]*T{0: {{}}}, [2]T{}
	k := func() int { calls++; return 0 }
	get := func() *[2]T { calls++; return &t }
	m[k()][k()].n += 5
	m[k()][k()].s += "a"
	get()[k()].n--
	get()[k()].n <<= 2
	get()[k()].n &^= 8
	(*get())[k()+1].s += "b"
	c := make(chan map[any]float32, 1)
	mm := map[any]float32{}
	c <- mm
	(<-c)[k()]++
	p(calls, *m[0][0], t, mm)
	return out, nil
}
