package fixture

import (
	"context"
	"slices"
)

func Run(_ context.Context, n int) (int, error) {
	for range slices.Values([]int{n}) {
		defer recover() // want cannot defer recover itself
	}
	return n, nil
}
