// Orders distributed events with vector clocks.
package vector_clocks

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// events in the order they happened
	Events []Event `json:"events"`
}

type Event struct {
	Node int
	Name string
	Recv *string
}

type VC [3]uint

func (a VC) join(b VC) VC {
	for i, v := range b {
		a[i] = max(a[i], v)
	}
	return a
}

func (a VC) before(b VC) bool { return a != b && a.join(b) == b }

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var nodes [len(VC{})]VC
	stamp := map[string]VC{}
	for _, e := range in.Events {
		c := &nodes[e.Node]
		if e.Recv != nil {
			*c = c.join(stamp[*e.Recv])
		}
		c[e.Node]++
		stamp[e.Name] = *c
	}

	var concurrent [][2]string
	for i, a := range in.Events {
		for _, b := range in.Events[i+1:] {
			if precedes := stamp[a.Name].before; !precedes(stamp[b.Name]) {
				concurrent = append(concurrent, [2]string{a.Name, b.Name})
			}
		}
	}
	return map[string]any{"clocks": stamp, "concurrent": concurrent}, nil
}
