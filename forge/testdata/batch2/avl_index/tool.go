// Inserts keys into an AVL tree and lists them with depths.
package avl_index

import (
	"cmp"
	"context"
	"maps"
)

// Input is the tool's arguments.
type Input struct {
	// keys to insert
	Keys []int `json:"keys"`
}

type tree[K cmp.Ordered] struct {
	key K
	kid [2]*tree[K]
	h   int
}

func (t *tree[K]) height() int {
	if t == nil {
		return 0
	}
	return t.h
}

func (t *tree[K]) fix() *tree[K] { t.h = 1 + max(t.kid[0].height(), t.kid[1].height()); return t }

func (t *tree[K]) lift(d int) *tree[K] {
	c := t.kid[d]
	t.kid[d], c.kid[1-d] = c.kid[1-d], t
	t.fix()
	return c.fix()
}

func (t *tree[K]) insert(k K) *tree[K] {
	if t == nil {
		return &tree[K]{key: k, h: 1}
	}
	d := 0
	if k > t.key {
		d = 1
	}
	t.kid[d] = t.kid[d].insert(k)
	if c := t.kid[d]; c.h-t.kid[1-d].height() > 1 {
		if c.kid[1-d].height() > c.kid[d].height() {
			t.kid[d] = c.lift(1 - d)
		}
		return t.lift(d)
	}
	return t.fix()
}

func (t *tree[K]) all(yield func(K, int) bool) {
	if t == nil {
		return
	}
	for k, d := range t.kid[0].all {
		if !yield(k, d+1) {
			return
		}
	}
	if !yield(t.key, 0) {
		return
	}
	for k, d := range t.kid[1].all {
		if !yield(k, d+1) {
			return
		}
	}
}

func Run(ctx context.Context, in Input) (map[int]int, error) {

	var root *tree[int]
	for _, k := range in.Keys {
		root = root.insert(k)
	}
	return maps.Collect(root.all), nil
}
