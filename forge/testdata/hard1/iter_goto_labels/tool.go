// Leaves nested iterators by goto, break and continue.
package iter_goto_labels

import (
	"context"
	"fmt"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	seq := func(y func(int) bool) {
		for i := range 4 {
			if !y(i) {
				p("stop", i)
				return
			}
		}
	}
	tries := 0
again:
	tries++
outer:
	for a := range seq {
		for b := range seq {
			switch {
			case b > a:
				continue outer
			case a == 1 && tries == 1:
				goto again
			case a == 2:
				break outer
			case b == 0:
				break
			default:
				p("hit", tries, a, b)
			}
		}
	}
	return out, nil
}
