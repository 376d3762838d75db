// Checks what select evaluates, and when.
package select_evaluation

import (
	"context"
	"fmt"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	ready, none := make(chan int, 1), chan int(nil)
	ch := func(n string, c chan int) chan int { p("chan", n); return c }
	val := func(n int) int { p("val", n); return n }
	var a [2]any
	var ok bool
	ready <- in.N
	select {
	case ch("a", none) <- val(7):
	case a[val(0)] = <-ch("b", none):
	case a[val(1)], ok = <-ch("c", ready):
	}
	p(a, ok)
	close(ready)
	select {
	case v, ok := (<-ready):
		if !ok {
			p(v)
			break
		}
		p("unreached")
	default:
		p("default")
	}
	return out, nil
}
