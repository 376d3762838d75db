package fixture

import (
	"context"
	"slices"
)

func Run(ctx context.Context, n int) ([]int, error) {
	order, rank := []int{0, n}, []int{1}
	slices.SortFunc(order, func(a, b int) int {
		return rank[a] - rank[b] // want index out of range [3] with length 1
	})
	return order, nil
}
