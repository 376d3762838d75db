// Finds overlapping matches and the shortest period of a pattern.
package kmp_search

import (
	"context"
	"index/suffixarray"
	"reflect"
	"sort"
)

// Input is the tool's arguments.
type Input struct {
	// text to search
	Text string `json:"text"`
	// pattern to find
	Pattern string `json:"pattern"`
}

type Result struct {
	Table, Hits []int
	Period      int
	Agrees      bool
}

func search[T comparable](text, pat []T) (table, hits []int) {
	table = make([]int, len(pat))
	advance := func(k int, c T) int {
		for k > 0 && (k == len(pat) || pat[k] != c) {
			k = table[k-1]
		}
		if pat[k] == c {
			k++
		}
		return k
	}
	for i := 1; i < len(pat); i++ {
		table[i] = advance(table[i-1], pat[i])
	}
	k := 0
	for i, c := range text {
		if k = advance(k, c); k == len(pat) {
			hits = append(hits, i-k+1)
		}
	}
	return
}

func Run(ctx context.Context, in Input) (Result, error) {

	var r Result
	r.Table, r.Hits = search([]byte(in.Text), []byte(in.Pattern))
	r.Period = len(in.Pattern) - r.Table[len(r.Table)-1]
	other := suffixarray.New([]byte(in.Text)).Lookup([]byte(in.Pattern), -1)
	sort.Ints(other)
	r.Agrees = reflect.DeepEqual(other, r.Hits)
	return r, nil
}
