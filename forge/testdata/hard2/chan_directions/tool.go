// Converts and compares channels of different directions and names.
package chan_directions

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type C chan int
type R <-chan int

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	c := make(C, 2)
	var r <-chan int = c
	var s chan<- int = c
	s <- 1
	p(r == c, any(r) == any(c), len(R(r)), cap(s), fmt.Sprintf("%T %T %T", r, s, (chan int)(c)))
	_, ok := any(r).(chan int)
	cc := make(chan (<-chan int), 1)
	cc <- c
	p(ok, <-<-cc, map[<-chan int]int{c: 4}[r], fmt.Sprintf("%T %T", cc, []chan<- int{c}[0]))
	f := func() <-chan int { return c }
	p(fmt.Sprintf("%T", f()), fmt.Sprintf("%T", struct{ X <-chan int }{c}.X))
	return out, nil
}
