// Defers from range-over-func bodies, which belong to the outer function.
package iter_defer_order

import (
	"context"
	"fmt"
	"iter"
)

type Input struct{ N int }

func seq(p func(...any), name string) iter.Seq[int] {
	return func(y func(int) bool) {
		defer p("close", name)
		for i := 0; i < 3 && y(i); i++ {
		}
	}
}
func find(p func(...any)) (r int) {
	for i := range seq(p, "outer") {
		defer func() { r = r*10 + i; p("deferred", i) }()
		for j := range seq(p, "inner") {
			if i+j == 3 {
				return 7
			}
		}
	}
	return -1
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(find(p))
	return out, nil
}
