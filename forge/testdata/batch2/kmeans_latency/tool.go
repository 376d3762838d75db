// Clusters two-dimensional measurements with k-means.
package kmeans_latency

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// the measurements
	Points []Vec `json:"points"`
	// number of clusters
	K int `json:"k"`
}

type Vec struct{ X, Y float32 }

func (a Vec) dist(b Vec) float32 { dx, dy := a.X-b.X, a.Y-b.Y; return dx*dx + dy*dy }

type Cluster struct {
	Centre  Vec
	Members []int
}

func Run(ctx context.Context, in Input) ([]Cluster, error) {
	cs := make([]Cluster, in.K)
	for i := range cs {
		cs[i].Centre = in.Points[i]
	}
	for moved := true; moved; {
		moved = false
		for i := range cs {
			cs[i].Members = cs[i].Members[:0]
		}
		for i, p := range in.Points {
			best := &cs[0]
			for j := range cs {
				if p.dist(cs[j].Centre) < p.dist(best.Centre) {
					best = &cs[j]
				}
			}
			best.Members = append(best.Members, i)
		}
		for i, c := range cs {
			var m Vec
			for _, j := range c.Members {
				m.X += in.Points[j].X
				m.Y += in.Points[j].Y
			}
			n := float32(len(c.Members))
			m = Vec{m.X / n, m.Y / n}
			moved = moved || m != c.Centre
			cs[i].Centre = m
		}
	}
	return cs, nil
}
