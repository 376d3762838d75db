// Finds the points inside a rectangle using a quadtree.
package quadtree_query

import (
	"context"
	"fmt"
	"image"
)

// Input is the tool's arguments.
type Input struct {
	// distinct points in a 16x16 space
	Points [][2]int `json:"points"`
	// x0, y0, x1 and y1 of the query
	Area [4]int `json:"area"`
}

type quad struct {
	image.Rectangle
	pts  []image.Point
	kids *[4]quad
}

func (q *quad) insert(p image.Point) {
	if !p.In(q.Rectangle) {
		return
	}
	if len(q.pts) < 2 {
		q.pts = append(q.pts, p)
		return
	}
	if q.kids == nil {
		q.kids = new([4]quad)
		half := q.Size().Div(2)
		for i := range q.kids {
			lo := q.Min.Add(image.Point{X: i % 2 * half.X, Y: i / 2 * half.Y})
			q.kids[i].Min, q.kids[i].Max = lo, lo.Add(half)
		}
	}
	for i := range q.kids {
		q.kids[i].insert(p)
	}
}

func (q *quad) search(r image.Rectangle, visit func(image.Point, *quad)) {
	if !q.Overlaps(r) {
		return
	}
	for _, p := range q.pts {
		if p.In(r) {
			visit(p, q)
		}
	}
	if q.kids != nil {
		for _, k := range q.kids {
			k.search(r, visit)
		}
	}
}

func Run(ctx context.Context, in Input) ([]string, error) {
	root := quad{Rectangle: image.Rect(0, 0, 16, 16)}
	for _, p := range in.Points {
		root.insert(image.Pt(p[0], p[1]))
	}

	var out []string
	root.search(image.Rect(in.Area[0], in.Area[1], in.Area[2], in.Area[3]), func(p image.Point, q *quad) { out = append(out, fmt.Sprintf("%v in %v", p, q)) })
	return out, nil
}
