// Merges two sorted feeds and batches them by weight.
package channel_batcher

import (
	"context"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// the first feed
	Left []int `json:"left"`
	// the second feed
	Right []int `json:"right"`
	// most weight per batch
	Limit int `json:"limit"`
}

func feed[T any](xs []T) <-chan T {
	ch := make(chan T)
	go func() {
		for _, x := range xs {
			ch <- x
		}
		close(ch)
	}()
	return ch
}

func drain(a, b <-chan int) (all []int) {
	for a != nil || b != nil {
		select {
		case v, ok := <-a:
			if !ok {
				a = nil
				break
			}
			all = append(all, v)
		case v, ok := <-b:
			if !ok {
				b = nil
				continue
			}
			all = append(all, v)
		}
	}
	slices.Sort(all)
	return
}

func batch(src <-chan int, dst chan<- []int, limit int) {
	defer close(dst)

	var cur []int
	weight := 0
	for v := range src {
		if weight += v; weight > limit && cur != nil {
			dst <- cur
			cur, weight = nil, v
		}
		cur = append(cur, v)
	}
	dst <- cur
}

func Run(ctx context.Context, in Input) ([][]int, error) {
	batches := make(chan []int)
	go batch(feed(drain(feed(in.Left), feed(in.Right))), batches, in.Limit)

	var out [][]int
	for b := range batches {
		out = append(out, b)
	}
	return out, nil
}
