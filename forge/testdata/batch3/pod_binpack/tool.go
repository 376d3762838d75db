// Places pods on nodes, best fit first.
package pod_binpack

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// available nodes
	Nodes []Node `json:"nodes"`
	// pods to place
	Pods []Pod `json:"pods"`
}

type Resources struct {
	CPU int `json:"cpu"`
	Mem int `json:"mem"`
}

func (r Resources) Fits(o Resources) bool { return o.CPU <= r.CPU && o.Mem <= r.Mem }

func (r *Resources) Take(o Resources) { r.CPU -= o.CPU; r.Mem -= o.Mem }

type Meta struct {
	Name string `json:"name"`
}

type Pod struct {
	Meta
	Resources
}

type Node struct {
	Meta
	Resources
	Pods []Meta `json:"pods,omitempty"`
}

func Run(ctx context.Context, in Input) (any, error) {

	var pending []Pod
	for _, p := range in.Pods {
		var best *Node
		for i := range in.Nodes {
			if n := &in.Nodes[i]; n.Fits(p.Resources) && (best == nil || n.CPU < best.CPU) {
				best = n
			}
		}
		if best == nil {
			pending = append(pending, p)
			continue
		}
		best.Take(p.Resources)
		best.Pods = append(best.Pods, p.Meta)
	}
	return struct {
		Nodes   []Node
		Pending []Pod
	}{in.Nodes, pending}, nil
}
