// Merges replicas of a last-writer-wins map in two orders.
package crdt_merge

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// each replica's state
	Replicas []Map[Register] `json:"replicas"`
}

type Mergeable[T any] interface{ Merge(T) T }

type Register struct {
	V string `json:"v"`
	T int    `json:"t"`
}

func (r Register) Merge(o Register) Register {
	if cmp.Or(cmp.Compare(o.T, r.T), cmp.Compare(o.V, r.V)) > 0 {
		return o
	}
	return r
}

type Map[V Mergeable[V]] map[string]V

func (m Map[V]) Merge(o Map[V]) Map[V] {
	out := Map[V]{}
	maps.Copy(out, m)
	for k, v := range o {
		out[k] = out[k].Merge(v)
	}
	return out
}

func fold[T Mergeable[T]](seq iter.Seq2[int, T]) (acc T) {
	for _, v := range seq {
		acc = T.Merge(acc, v)
	}
	return
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	a, b := fold(slices.All(in.Replicas)), fold(slices.Backward(in.Replicas))
	return map[string]any{"state": a, "converges": maps.Equal(a, b)}, nil
}
