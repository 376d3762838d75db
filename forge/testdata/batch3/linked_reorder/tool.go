// Sorts a linked list by merging and removes duplicates.
package linked_reorder

import (
	"cmp"
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// values in the list
	Values []int `json:"values"`
}

type cell struct {
	v    int
	next *cell
}

func mergeSort(h *cell) *cell {
	if h == nil || h.next == nil {
		return h
	}
	slow := h
	for fast := h.next; fast != nil && fast.next != nil; slow, fast = slow.next, fast.next.next {
	}
	b := slow.next
	slow.next = nil
	a, b := mergeSort(h), mergeSort(b)

	var head *cell
	tail := &head
	for a != nil && b != nil {
		if b.v < a.v {
			a, b = b, a
		}
		*tail, tail, a = a, &a.next, a.next
	}
	*tail = cmp.Or(a, b)
	return head
}

func Run(ctx context.Context, in Input) ([]int, error) {

	var h *cell
	for _, v := range in.Values {
		h = &cell{v, h}
	}
	h = mergeSort(h)
	for p := &h; *p != nil; {
		if n := (*p).next; n != nil && n.v == (*p).v {
			*p = n
		} else {
			p = &(**p).next
		}
	}

	var out []int
	for ; h != nil; h = h.next {
		out = append(out, h.v)
	}
	return out, nil
}
