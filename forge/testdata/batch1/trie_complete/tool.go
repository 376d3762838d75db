// Suggests completions from a prefix tree.
package trie_complete

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// the vocabulary
	Words []string `json:"words"`
	// prefixes to complete
	Prefixes []string `json:"prefixes"`
	// most suggestions per prefix
	Limit int `json:"limit"`
}

type Trie[V any] struct {
	kids map[rune]*Trie[V]
	val  *V
}

func (t *Trie[V]) Put(key string, v V) {
	for _, r := range key {
		if t.kids == nil {
			t.kids = make(map[rune]*Trie[V])
		}
		if t.kids[r] == nil {
			t.kids[r] = &Trie[V]{}
		}
		t = t.kids[r]
	}
	t.val = &v
}

func (t *Trie[V]) walk(p string, yield func(string, V) bool) bool {
	if t.val != nil && !yield(p, *t.val) {
		return false
	}
	for _, r := range slices.Sorted(maps.Keys(t.kids)) {
		if !t.kids[r].walk(p+string(r), yield) {
			return false
		}
	}
	return true
}

func (t *Trie[V]) Under(p string) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		n := t
		for _, r := range p {
			if n = n.kids[r]; n == nil {
				return
			}
		}
		n.walk(p, yield)
	}
}

func Run(ctx context.Context, in Input) (map[string][]string, error) {

	var t Trie[int]
	for i, w := range in.Words {
		t.Put(w, i)
	}
	out := map[string][]string{}
	for _, p := range in.Prefixes {
		out[p] = nil
		for w, id := range t.Under(p) {
			if len(out[p]) == in.Limit {
				break
			}
			out[p] = append(out[p], fmt.Sprintf("%s#%d", w, id))
		}
	}
	return out, nil
}
