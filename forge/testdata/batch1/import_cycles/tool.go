// Finds strongly connected components of an import graph.
package import_cycles

import (
	"context"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// imports of each package
	Graph map[string][]string `json:"graph"`
}

type tarjan struct {
	edges      map[string][]string
	index, low map[string]int
	stack      []string
	comps      [][]string
}

func (t *tarjan) visit(v string) {
	n := len(t.index) + 1
	t.index[v], t.low[v] = n, n
	t.stack = append(t.stack, v)
	for _, w := range t.edges[v] {
		if t.index[w] == 0 {
			t.visit(w)
			t.low[v] = min(t.low[v], t.low[w])
		} else if slices.Contains(t.stack, w) {
			t.low[v] = min(t.low[v], t.index[w])
		}
	}
	if t.low[v] == n {
		i := slices.Index(t.stack, v)
		t.comps = append(t.comps, slices.Sorted(slices.Values(t.stack[i:])))
		t.stack = t.stack[:i]
	}
}

func Run(ctx context.Context, in Input) ([][]string, error) {
	t := tarjan{edges: in.Graph, index: map[string]int{}, low: map[string]int{}}
	for _, v := range slices.Sorted(maps.Keys(in.Graph)) {
		if _, seen := t.index[v]; !seen {
			t.visit(v)
		}
	}
	return t.comps, nil
}
