// Merges sorted timestamp streams lazily.
package kway_merge

import (
	"cmp"
	"context"
	"iter"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// sorted streams
	Streams [][]int `json:"streams"`
	// most items to return
	Limit int `json:"limit"`
}

func merge[T cmp.Ordered](seqs ...iter.Seq[T]) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {

		type cursor struct {
			next func() (T, bool)
			head T
			ok   bool
		}
		cs := make([]cursor, len(seqs))
		for i, s := range seqs {
			next, stop := iter.Pull(s)
			defer stop()
			cs[i].next = next
			cs[i].head, cs[i].ok = next()
		}
		for {
			best := -1
			for i, c := range cs {
				if c.ok && (best < 0 || c.head < cs[best].head) {
					best = i
				}
			}
			if best < 0 || !yield(best, cs[best].head) {
				return
			}
			c := &cs[best]
			c.head, c.ok = c.next()
		}
	}
}

func Run(ctx context.Context, in Input) ([][2]int, error) {

	var seqs []iter.Seq[int]
	for _, s := range in.Streams {
		seqs = append(seqs, slices.Values(s))
	}

	var out [][2]int
	for src, v := range merge(seqs...) {
		if out = append(out, [2]int{src, v}); len(out) == in.Limit {
			return out, nil
		}
	}
	return out, nil
}
