// Computes the dominators of each block in a control-flow graph.
package dominator_sets

import (
	"context"
	"encoding/json"
	"iter"
	"math/bits"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// successors of each block; block 0 is the entry
	Succ [][]int `json:"succ"`
}

type set uint32

func (s set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for s := s; s != 0 && yield(bits.TrailingZeros32(uint32(s))); s &= s - 1 {
		}
	}
}

func (s set) MarshalJSON() ([]byte, error) { return json.Marshal(slices.AppendSeq([]int{}, s.All())) }

func Run(ctx context.Context, in Input) (map[string]any, error) {
	dom := slices.Repeat([]set{1<<len(in.Succ) - 1}, len(in.Succ))
	dom[0] = 1
	for old := []set(nil); !slices.Equal(old, dom); {
		old = slices.Clone(dom)
		for u, vs := range in.Succ {
			for _, v := range vs {
				dom[v] &= dom[u] | 1<<v
			}
		}
	}

	var back [][]int
	for u, vs := range in.Succ {
		for d := range dom[u].All() {
			if slices.Contains(vs, d) {
				back = append(back, []int{u, d})
			}
		}
	}
	return map[string]any{"dominators": dom, "back_edges": back}, nil
}
