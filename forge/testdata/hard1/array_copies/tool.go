// Checks where arrays are copied and where they are shared.
package array_copies

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type G struct{ A [2][2]int }

func mut(g G) G { g.A[0][0]++; return g }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	a := [3]int{1, 2, 3}
	for i, v := range a {
		a[2] = 10 + i
		p(v)
	}
	for i, v := range &a {
		a[2] = 20 + i
		p(v)
	}
	var g G
	var box any = g
	m, ch := map[int]G{0: g}, make(chan G, 1)
	ch <- g
	row := g.A[1]
	g.A[1][1] = 5
	p(mut(g), g, box, m, <-ch, row)
	defer func(x G) { p(x, g) }(g)
	g.A[0], g.A[1] = g.A[1], g.A[0]
	g = G{[2][2]int{g.A[1], g.A[0]}}
	g.A[0][0] = 7
	return out, nil
}
