// Ranks documents by their links.
package page_rank

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// outgoing links by page
	Links map[string][]string `json:"links"`
	// number of iterations
	Rounds int `json:"rounds"`
}

const damping = 0.85

func Run(ctx context.Context, in Input) (any, error) {
	pages := slices.Sorted(maps.Keys(in.Links))
	n := float64(len(pages))
	rank, next := map[string]float64{}, map[string]float64{}
	for _, p := range pages {
		rank[p] = 1 / n
	}
	for range in.Rounds {
		clear(next)
		for _, p := range pages {
			next[p] += (1 - damping) / n
			for _, q := range in.Links[p] {
				next[q] += damping * rank[p] / float64(len(in.Links[p]))
			}
		}
		rank, next = next, rank
	}

	type entry struct {
		Page  string  `json:"page"`
		Score float64 `json:"score"`
	}

	var out []entry
	for p, r := range rank {
		out = append(out, entry{p, math.Round(r*1e4) / 1e4})
	}
	slices.SortFunc(out, func(a, b entry) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Page, b.Page)) })
	return out, nil
}
