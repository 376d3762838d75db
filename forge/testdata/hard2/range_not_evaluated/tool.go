// Skips evaluating range and len operands where the spec says so.
package range_not_evaluated

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type T struct{ A [3]int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var np *[2]int
	var nt *T
	calls := 0
	f := func() *[2]int { calls++; return nil }
	for i := range np {
		p(i)
	}
	for i := range *np {
		p(i)
	}
	for i := range nt.A {
		p(i)
	}
	for range f() {
		calls += 10
	}
	var grid [][4]int
	p(len(nt.A), cap(np), len(f()), len(grid[9]), calls)
	defer func() { p(recover() != nil) }()
	for _, v := range np {
		p(v)
	}
	return out, nil
}
