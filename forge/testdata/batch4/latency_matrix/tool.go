// Computes all-pairs latencies and the best hub.
package latency_matrix

import (
	"context"
	"math"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// node names
	Nodes []string `json:"nodes"`
	// undirected edges as from, to and latency
	Edges [][3]int `json:"edges"`
}

type Matrix[T any] struct {
	n     int
	cells []T
}

func NewMatrix[T any](n int, fill T) Matrix[T] { return Matrix[T]{n, slices.Repeat([]T{fill}, n*n)} }

func (m Matrix[T]) At(i, j int) *T { return &m.cells[i*m.n+j] }

func (m Matrix[T]) Rows() [][]T { return slices.Collect(slices.Chunk(m.cells, m.n)) }

func Run(ctx context.Context, in Input) (map[string]any, error) {
	n := len(in.Nodes)
	d := NewMatrix(n, math.Inf(1))
	for i := range n {
		*d.At(i, i) = 0
	}
	for _, e := range in.Edges {
		*d.At(e[0], e[1]), *d.At(e[1], e[0]) = float64(e[2]), float64(e[2])
	}
	for k := range n {
		for i := range n {
			for j := range n {
				*d.At(i, j) = min(*d.At(i, j), *d.At(i, k)+*d.At(k, j))
			}
		}
	}
	rows, hub := d.Rows(), 0
	for i, r := range rows {
		if slices.Max(r) < slices.Max(rows[hub]) {
			hub = i
		}
	}
	return map[string]any{"latency": rows, "hub": in.Nodes[hub]}, nil
}
