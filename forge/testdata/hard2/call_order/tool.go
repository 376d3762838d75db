// Checks the left-to-right order of calls and receives.
package call_order

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type T struct{ A, B int }

func (t T) M(int) T { return t }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var seq []int
	f := func(n int) int { seq = append(seq, n); return n }
	c := make(chan int, 3)
	c <- 20
	c <- 21
	m := map[int]int{}
	m[f(1)], m[f(2)] = f(3), f(<-c)
	_ = T{B: f(4), A: f(5)}.M(f(6)).M(f(<-c))
	_ = []int{2: f(7), 0: f(8)}[f(0):f(1):f(2)]
	_ = f(9) > 9 && f(10) > 0 || f(11) > 0 || f(12) > 0
	func() func(...int) { f(13); return func(...int) { f(16) } }()(f(14), f(15))
	func() chan int { f(17); return c }() <- f(18)
	_ = map[int]int{f(30): f(31), f(32): f(33)}
	p(seq, m, len(c))
	return out, nil
}
