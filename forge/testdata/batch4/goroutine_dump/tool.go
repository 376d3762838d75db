// Groups the goroutines of a stack dump by state and top frame.
package goroutine_dump

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the stack dump
	Dump string `json:"dump"`
}

var head = regexp.MustCompile(`^goroutine (\d+) \[([^,\]]+)(?:, (\d+) minutes)?\]:\n(.+)\(.*\)`)

type key struct{ State, Frame string }

type Group struct {
	key
	IDs     []int
	Longest int `json:",omitempty"`
}

func GroupBy[T any, K comparable](xs []T, f func(T) K) map[K][]T {
	m := make(map[K][]T)
	for _, x := range xs {
		m[f(x)] = append(m[f(x)], x)
	}
	return m
}

func Run(ctx context.Context, in Input) ([]Group, error) {

	var matches [][]string
	for b := range strings.SplitSeq(in.Dump, "\n\n") {
		if m := head.FindStringSubmatch(b); m != nil {
			matches = append(matches, m)
		}
	}

	var out []Group
	for k, ms := range GroupBy(matches, func(m []string) key { return key{m[2], m[4]} }) {
		g := Group{key: k}
		for _, m := range ms {
			id, _ := strconv.Atoi(m[1])
			mins, _ := strconv.Atoi(m[3])
			g.IDs, g.Longest = append(g.IDs, id), max(g.Longest, mins)
		}
		out = append(out, g)
	}
	slices.SortFunc(out, func(a, b Group) int { return cmp.Or(len(b.IDs)-len(a.IDs), a.IDs[0]-b.IDs[0]) })
	return out, nil
}
