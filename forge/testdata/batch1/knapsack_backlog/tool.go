// Chooses the most valuable backlog items that fit a sprint.
package knapsack_backlog

import (
	"context"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// story points available
	Capacity int `json:"capacity"`
	// the backlog
	Items []Item `json:"items"`
}

type Item struct {
	Name        string
	Cost, Value int
}

type Result struct {
	Picked []string `json:"picked"`
	Curve  []int    `json:"curve"`
}

func grid[T any](rows, cols int) [][]T {
	g := make([][]T, rows)
	for i := range g {
		g[i] = make([]T, cols)
	}
	return g
}

func Run(ctx context.Context, in Input) (Result, error) {
	n := len(in.Items)
	best := grid[int](n+1, in.Capacity+1)
	for i, it := range in.Items {
		copy(best[i+1], best[i])
		for c := it.Cost; c <= in.Capacity; c++ {
			best[i+1][c] = max(best[i][c], best[i][c-it.Cost]+it.Value)
		}
	}
	res := Result{Curve: best[n]}
	for i, c := n, in.Capacity; i > 0; i-- {
		if best[i][c] != best[i-1][c] {
			res.Picked = append(res.Picked, in.Items[i-1].Name)
			c -= in.Items[i-1].Cost
		}
	}
	slices.Reverse(res.Picked)
	return res, nil
}
