// Breaks and returns from selects inside iterator loops.
package select_in_iterator

import (
	"context"
	"fmt"
	"slices"
)

type Input struct{ N int }

func run(p func(...any)) (res string) {
	c := make(chan any, 1)
loop:
	for i, w := range slices.All([]string{"a", "b", "c", "d", "e"}) {
	sel:
		select {
		case c <- w:
			for range slices.Values([]int{1}) {
				if i == 0 {
					break sel
				}
				continue loop
			}
			p("unreached")
		case v := <-c:
			if i == 3 {
				defer func() { res += v.(string) }()
				return w
			}
		}
		p("after", i)
	}
	return "end"
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(run(p))
	return out, nil
}
