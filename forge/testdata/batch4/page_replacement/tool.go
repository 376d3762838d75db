// Compares cache eviction policies on an access trace.
package page_replacement

import (
	"context"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// pages accessed
	Trace []int `json:"trace"`
	// cache size
	Frames int `json:"frames"`
}

type policy interface {
	victim(resident, future []int) int
}

type toucher interface{ touch(page int) }

type fifo struct{}

func (fifo) victim([]int, []int) int { return 0 }

type lru struct {
	tick int
	used map[int]int
}

func (l *lru) touch(p int) { l.tick++; l.used[p] = l.tick }

func (l *lru) victim(rs, _ []int) int {
	return slices.Index(rs, slices.MinFunc(rs, func(a, b int) int { return l.used[a] - l.used[b] }))
}

type optimal struct{}

func (optimal) victim(rs, future []int) (worst int) {
	for i, p := range rs {
		if uint(slices.Index(future, p)) > uint(slices.Index(future, rs[worst])) {
			worst = i
		}
	}
	return
}

func Run(ctx context.Context, in Input) (map[string][]int, error) {
	out := map[string][]int{}
	for name, pol := range map[string]policy{"fifo": fifo{}, "lru": &lru{used: map[int]int{}}, "optimal": optimal{}} {
		var resident []int
		for i, p := range in.Trace {
			if t, ok := pol.(toucher); ok {
				t.touch(p)
			}
			if slices.Contains(resident, p) {
				continue
			}
			if len(resident) == in.Frames {
				v := pol.victim(resident, in.Trace[i:])
				out[name] = append(out[name], resident[v])
				resident = slices.Delete(resident, v, v+1)
			}
			resident = append(resident, p)
		}
	}
	return out, nil
}
