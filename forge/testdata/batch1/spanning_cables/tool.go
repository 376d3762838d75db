// Picks the cheapest set of links that connects all sites.
package spanning_cables

import (
	"cmp"
	"context"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// candidate links
	Links []Link `json:"links"`
}

type Link struct {
	A, B string
	Cost int
}

type DSU[K comparable] map[K]K

func (d DSU[K]) Find(k K) K {
	p, ok := d[k]
	if !ok {
		return k
	}
	d[k] = d.Find(p)
	return d[k]
}

func (d DSU[K]) Union(a, b K) bool {
	if a, b = d.Find(a), d.Find(b); a == b {
		return false
	}
	d[a] = b
	return true
}

type Plan struct {
	Chosen []Link
	Total  int
}

func Run(ctx context.Context, in Input) (Plan, error) {
	slices.SortStableFunc(in.Links, func(x, y Link) int { return cmp.Compare(x.Cost, y.Cost) })

	var p Plan
	sets := DSU[string]{}
	for _, l := range in.Links {
		if sets.Union(l.A, l.B) {
			p.Chosen = append(p.Chosen, l)
			p.Total += l.Cost
		}
	}
	return p, nil
}
