// Applies the Burrows-Wheeler and move-to-front transforms.
package burrows_wheeler

import (
	"bytes"
	"context"
	"slices"
	"sort"
)

// Input is the tool's arguments.
type Input struct {
	// text without a dollar sign
	Text string `json:"text"`
}

type rotations struct {
	sort.IntSlice
	s string
}

func (r rotations) Less(i, j int) bool { return r.s[r.IntSlice[i]:] < r.s[r.IntSlice[j]:] }

func moveToFront(data []byte) (out []int) {
	table := slices.Compact(slices.Sorted(slices.Values(data)))
	for _, c := range data {
		i := bytes.IndexByte(table, c)
		copy(table[1:], table[:i])
		table[0] = c
		out = append(out, i)
	}
	return out
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	r := rotations{s: in.Text + "$"}
	for i := range len(r.s) {
		r.IntSlice = append(r.IntSlice, i)
	}
	sort.Sort(r)
	last := make([]byte, r.Len())
	for i, at := range r.IntSlice {
		last[i] = r.s[(at+len(r.s)-1)%len(r.s)]
	}
	return map[string]any{"bwt": string(last), "suffixes": r.IntSlice, "mtf": moveToFront(last)}, nil
}
