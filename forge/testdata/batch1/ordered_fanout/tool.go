// Hashes items in a worker pool and keeps the input order.
package ordered_fanout

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
)

// Input is the tool's arguments.
type Input struct {
	// payloads to hash
	Items []string `json:"items"`
	// size of the pool
	Workers int `json:"workers"`
}

type result[T any] struct {
	index int
	value T
	err   error
}

func fanOut[A, B any](items []A, workers int, f func(A) (B, error)) <-chan result[B] {
	jobs := make(chan int)
	out := make(chan result[B])

	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for i := range jobs {
				v, err := f(items[i])
				out <- result[B]{i, v, err}
			}
		})
	}
	go func() {
		defer close(out)
		for i := range items {
			jobs <- i
		}
		close(jobs)
		wg.Wait()
	}()
	return out
}

func Run(ctx context.Context, in Input) ([]string, error) {
	out := make([]string, len(in.Items))
	sum := func(s string) (uint32, error) {
		if s == "" {
			return 0, errors.New("empty payload")
		}
		return crc32.ChecksumIEEE([]byte(s)), nil
	}
	for r := range fanOut(in.Items, in.Workers, sum) {
		if r.err != nil {
			out[r.index] = r.err.Error()
		} else {
			out[r.index] = fmt.Sprintf("%08x", r.value)
		}
	}
	return out, nil
}
