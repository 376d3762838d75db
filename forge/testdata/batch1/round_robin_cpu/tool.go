// Simulates round-robin CPU scheduling.
package round_robin_cpu

import (
	"container/list"
	"context"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// length of a time slice
	Quantum int `json:"quantum"`
	// jobs, all ready at time zero
	Jobs []Job `json:"jobs"`
}

type Job struct {
	Name  string
	Burst int
}

type task struct {
	*Job
	left int
}

type Report struct {
	Timeline []string
	Waiting  map[string]int
}

func Run(ctx context.Context, in Input) (*Report, error) {
	ready := list.New()
	for i := range in.Jobs {
		ready.PushBack(&task{&in.Jobs[i], in.Jobs[i].Burst})
	}
	rep := &Report{Waiting: map[string]int{}}
	for now := 0; ready.Len() > 0; {
		e := ready.Front()
		t := e.Value.(*task)
		slice := min(t.left, in.Quantum)
		rep.Timeline = append(rep.Timeline, fmt.Sprintf("%s@%d+%d", t.Name, now, slice))
		now += slice
		if t.left -= slice; t.left > 0 {
			ready.MoveToBack(e)
		} else {
			ready.Remove(e)
			rep.Waiting[t.Name] = now - t.Burst
		}
	}
	return rep, nil
}
