package fixture

import (
	"context"
	"slices"
)

func Run(ctx context.Context, n int) (any, error) {
	var none []int
	slices.Sort(none)
	return slices.Max(none), nil // want slices.Max: empty list
}
