package fixture

import (
	"context"
)

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func Run(ctx context.Context, n int) (int, error) {
	return fib(n / 500), nil
}
