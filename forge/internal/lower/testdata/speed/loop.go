package fixture

import (
	"context"
)

func Run(ctx context.Context, n int) (int, error) {
	sum := 0
	for i := 0; i < n*30; i++ {
		if i%3 == 0 {
			sum += i * i
		} else {
			sum ^= i
		}
	}
	return sum, nil
}
