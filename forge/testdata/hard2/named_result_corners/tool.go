// Mixes blank, shadowed, swapped and captured results.
package named_result_corners

import (
	"context"
	"fmt"
	"io"
)

type Input struct{ N int }

func swap() (a, b int)                  { a, b = 1, 2; return b, a }
func blank() (_ int, _ string, e error) { defer func() { recover() }(); e = io.EOF; panic(0) }
func kept() (_ int)                     { defer func() { recover() }(); defer panic(1); return 5 }
func unnamed() [1]int                   { x := [1]int{1}; defer func() { x[0]++ }(); return x }
func late() (n int, f func() int)       { f = func() int { n++; return n }; return 10, f }
func shadow() (n int) {
	defer func() { n *= 2 }()
	{
		n := 4
		return n + 1
	}
}
func fresh(k int) (s []int) { s = append(s, k); return }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(swap())
	p(blank())
	n, f := late()
	f()
	p(kept(), unnamed(), n, f(), shadow())
	s := fresh(1)
	s = fresh(2)
	p(s)
	return out, nil
}
