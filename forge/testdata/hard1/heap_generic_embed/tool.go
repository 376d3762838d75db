// Builds heaps and sorts from embedded and generic implementations.
package heap_generic_embed

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"sort"
	"time"
)

type Input struct{ N int }

type H[T cmp.Ordered] []T

func (h H[T]) Len() int           { return len(h) }
func (h H[T]) Less(i, j int) bool { return h[i] < h[j] }
func (h H[T]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *H[T]) Push(x any)        { *h = append(*h, x.(T)) }
func (h *H[T]) Pop() (x any)      { x, *h = (*h)[len(*h)-1], (*h)[:len(*h)-1]; return }

type Max struct{ heap.Interface }

func (m Max) Less(i, j int) bool { return m.Interface.Less(j, i) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	h := &H[time.Month]{3, 1, 12}
	m := Max{h}
	heap.Init(m)
	heap.Push(m, time.May)
	p(heap.Pop(m), heap.Pop(m))
	sort.Sort(sort.Reverse(m))
	p(*h, sort.IsSorted(h))
	return out, nil
}
