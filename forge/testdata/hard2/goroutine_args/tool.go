// Binds arguments and receivers when the go statement runs.
package goroutine_args

import (
	"context"
	"fmt"
	"sync"
)

type Input struct{ N int }

type Job struct{ A [2]int }

func (j Job) Send(gate chan bool, c chan<- any, extra ...int) {
	<-gate
	c <- fmt.Sprintf("%v%v", j, extra)
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	gate, c := make(chan bool), make(chan any)
	j, e := &Job{[2]int{1, 2}}, []int{3}
	go j.Send(gate, c, e...)
	j.A[0], e[0], e = 9, 4, nil
	go close(gate)
	p(<-c)
	var wg sync.WaitGroup
	res := make([]int, 8)
	var fib func(int) int
	fib = func(n int) int {
		if n < 2 {
			return n
		}
		return fib(n-1) + fib(n-2)
	}
	for i := range res {
		wg.Go(func() { defer func() { res[i] += recover().(int) }(); res[i] = fib(i); panic(i * 100) })
	}
	wg.Wait()
	p(res)
	return out, nil
}
