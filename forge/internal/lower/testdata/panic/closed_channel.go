package fixture

import (
	"context"
)

func Run(ctx context.Context, n int) (any, error) {
	c := make(chan int, 1)
	close(c)
	c <- n // want send on closed channel
	return nil, nil
}
