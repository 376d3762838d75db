// Simulates lifts serving calls with a discrete event queue.
package event_simulator

import (
	"container/heap"
	"context"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// time and floor of each call
	Calls [][2]int `json:"calls"`
	// number of lifts
	Lifts int `json:"lifts"`
}

type event struct {
	at   int
	fire func()
}

type agenda []event

func (a agenda) Len() int { return len(a) }

func (a agenda) Less(i, j int) bool { return a[i].at < a[j].at }

func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }

func (a *agenda) Push(x any) { *a = append(*a, x.(event)) }

func (a *agenda) Pop() (x any) { x, *a = (*a)[len(*a)-1], (*a)[:len(*a)-1]; return }

type sim struct {
	agenda
	now int
}

func (s *sim) after(d int, f func()) { heap.Push(s, event{s.now + d, f}) }

func Run(ctx context.Context, in Input) ([]string, error) {

	var s sim

	var trace []string
	lifts := make([]struct {
		floor int
		busy  bool
	}, in.Lifts)
	for _, c := range in.Calls {
		var try func()
		try = func() {
			for i := range lifts {
				if l := &lifts[i]; !l.busy {
					l.busy = true
					s.after(max(c[1]-l.floor, l.floor-c[1])+1, func() {
						l.floor, l.busy = c[1], false
						trace = append(trace, fmt.Sprintf("t=%d lift%d at %d", s.now, i, l.floor))
					})
					return
				}
			}
			s.after(2, try)
		}
		s.after(c[0], try)
	}
	for s.Len() > 0 {
		e := heap.Pop(&s).(event)
		s.now = e.at
		e.fire()
	}
	return trace, nil
}
