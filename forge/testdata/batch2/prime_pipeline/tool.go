// Sieves primes through a chain of goroutines.
package prime_pipeline

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// number of primes
	Count int `json:"count"`
}

func send[T any](ctx context.Context, ch chan<- T, v T) bool {
	select {
	case ch <- v:
		return true
	case <-ctx.Done():
		return false
	}
}

func filter(ctx context.Context, src <-chan int, p int) <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for n := range src {
			if n%p != 0 && !send(ctx, out, n) {
				return
			}
		}
	}()
	return out
}

func Run(ctx context.Context, in Input) ([]int, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	nums := make(chan int)
	go func() {
		defer close(nums)
		for n := 2; send(ctx, nums, n); n++ {
		}
	}()

	var ch <-chan int = nums
	primes := make([]int, in.Count)
	for i := range primes {
		primes[i] = <-ch
		ch = filter(ctx, ch, primes[i])
	}
	return primes, nil
}
