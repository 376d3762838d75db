// Keeps pointers valid across whole-value assignment.
package pointer_identity

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type In struct{ A [2]int }
type T struct {
	In
	S []int
}

var g T

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var t T
	q, sl, r := &t.A[1], t.A[:], &g.In
	t = T{In: In{[2]int{1, 2}}}
	g = t
	p(*q, sl, *r)
	t, g = T{}, T{In: In{[2]int{8, 9}}}
	p(*q, sl, *r, q == &sl[1])
	x := 1
	px := &x
	x, y := 2, 3
	var ps []*int
	for range 2 {
		var z int
		z++
		ps = append(ps, &z, &[]int{0}[0], &(&In{}).A[0])
	}
	p(*px, y, *ps[3], ps[0] == ps[3], ps[1] == ps[4], ps[2] == ps[5], &*px == px)
	return out, nil
}
