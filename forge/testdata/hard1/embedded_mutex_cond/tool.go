// Uses a struct with an embedded mutex as a Locker for a Cond.
package embedded_mutex_cond

import (
	"context"
	"fmt"
	"sync"
)

type Input struct{ N int }

type G struct {
	sync.Mutex
	ready bool
}
type Counting struct {
	sync.Locker
	n *int
}

func (c Counting) Lock() { c.Locker.Lock(); *c.n++ }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	g, n := new(G), 0
	c := sync.NewCond(Counting{g, &n})
	c.L.Lock()
	p(g.TryLock())
	go func() { g.Lock(); g.ready = true; g.Unlock(); c.Signal() }()
	for !g.ready {
		c.Wait()
	}
	(*G).Unlock(g)
	back, ok := c.L.(Counting)
	p(n, ok, back.Locker == sync.Locker(g), g.TryLock(), fmt.Sprintf("%T", c.L))
	return out, nil
}
