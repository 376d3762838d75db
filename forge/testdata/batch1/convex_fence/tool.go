// Computes the convex hull of points and its area.
package convex_fence

import (
	"context"
	"iter"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// points as [x, y]
	Points []Point `json:"points"`
}

type Point [2]int

func (p Point) Sub(q Point) Point { return Point{p[0] - q[0], p[1] - q[1]} }

func (p Point) Cross(q Point) int { return p[0]*q[1] - p[1]*q[0] }

func chain(seq iter.Seq2[int, Point]) (h []Point) {
	for _, p := range seq {
		for n := len(h); n >= 2 && h[n-1].Sub(h[n-2]).Cross(p.Sub(h[n-2])) <= 0; n-- {
			h = h[:n-1]
		}
		h = append(h, p)
	}
	return h[:len(h)-1]
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	pts := in.Points
	slices.SortFunc(pts, func(a, b Point) int { return slices.Compare(a[:], b[:]) })
	hull := slices.Concat(chain(slices.All(pts)), chain(slices.Backward(pts)))
	twice := 0
	for i, p := range hull {
		twice += Point.Cross(p, hull[(i+1)%len(hull)])
	}
	return map[string]any{"hull": hull, "area": float64(twice) / 2}, nil
}
