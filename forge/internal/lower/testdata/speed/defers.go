package fixture

import (
	"context"
	"sync"
)

type counter struct {
	mu sync.Mutex
	n  int
}

func (c *counter) add(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.n += n
}

func Run(ctx context.Context, n int) (int, error) {
	c := &counter{}
	for i := 0; i < n; i++ {
		c.add(i)
	}
	return c.n, nil
}
