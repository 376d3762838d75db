// Exercises the two phases of tuple assignment.
package tuple_assign

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type N struct {
	v    int
	next *N
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	i, s := 0, []int{0, 0, 0}
	i, s[i] = 1, 2
	s[0], s[0] = 7, 8
	p(i, s)
	old := s
	s, s[1] = []int{9, 9}, 5
	p(s, old)
	x := []int{3, 5, 7}
	i = 2
	for i, x[i] = range x {
		break
	}
	p(i, x)
	var prev *N
	for c := (&N{1, &N{2, &N{3, nil}}}); c != nil; {
		c.next, prev, c = prev, c, c.next
	}
	p(prev.v, prev.next.v, prev.next.next.v)
	return out, nil
}
