// Computes the maximum flow through a network.
package max_bandwidth

import (
	"context"
	"math"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// capacity matrix; the first node is the source and the last the sink
	Capacity [][]int `json:"capacity"`
}

type Flow struct {
	Total int     `json:"total"`
	Paths [][]int `json:"paths"`
}

func Run(ctx context.Context, in Input) (Flow, error) {
	c, sink := in.Capacity, len(in.Capacity)-1

	var f Flow
	for {
		prev := slices.Repeat([]int{-1}, len(c))
		prev[0] = 0
		for q := []int{0}; len(q) > 0; q = q[1:] {
			for v, room := range c[q[0]] {
				if room > 0 && prev[v] < 0 {
					prev[v] = q[0]
					q = append(q, v)
				}
			}
		}
		if prev[sink] < 0 {
			return f, nil
		}
		push, route := math.MaxInt, []int{sink}
		for v := sink; v != 0; v = prev[v] {
			push = min(push, c[prev[v]][v])
			route = append([]int{prev[v]}, route...)
		}
		for i, v := range route[1:] {
			c[route[i]][v] -= push
			c[v][route[i]] += push
		}
		f.Total += push
		f.Paths = append(f.Paths, route)
	}
}
