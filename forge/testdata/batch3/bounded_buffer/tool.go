// Passes items between goroutines through a condition-variable queue.
package bounded_buffer

import (
	"context"
	"sync"
)

// Input is the tool's arguments.
type Input struct {
	// values to send
	Items []int `json:"items"`
	// queue capacity
	Capacity int `json:"capacity"`
}

type Queue[T any] struct {
	mu      sync.Mutex
	changed *sync.Cond
	buf     []T
	closed  bool
}

func NewQueue[T any](n int) *Queue[T] {
	q := &Queue[T]{buf: make([]T, 0, n)}
	q.changed = sync.NewCond(&q.mu)
	return q
}

func (q *Queue[T]) when(ready func() bool, do func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !ready() {
		q.changed.Wait()
	}
	do()
	q.changed.Broadcast()
}

func (q *Queue[T]) Put(v T) {
	q.when(func() bool { return len(q.buf) < cap(q.buf) }, func() { q.buf = append(q.buf, v) })
}

func (q *Queue[T]) Close() { q.when(func() bool { return true }, func() { q.closed = true }) }

func (q *Queue[T]) Get() (v T, ok bool) {
	q.when(func() bool { return q.closed || len(q.buf) > 0 }, func() {
		if ok = len(q.buf) > 0; ok {
			v = q.buf[0]
			q.buf = q.buf[:copy(q.buf, q.buf[1:])]
		}
	})
	return
}

func Run(ctx context.Context, in Input) ([]int, error) {
	q := NewQueue[int](in.Capacity)
	go func() {
		defer q.Close()
		for _, v := range in.Items {
			q.Put(v * v)
		}
	}()

	var sums []int
	total := 0
	for v, ok := q.Get(); ok; v, ok = q.Get() {
		total += v
		sums = append(sums, total)
	}
	return sums, nil
}
