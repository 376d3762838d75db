package fixture

import (
	"context"
	"sort"
)

func Run(ctx context.Context, n int) (any, error) {
	s := []int{2, 1}
	sort.Slice(s, func(i, j int) bool {
		return s[i]/(n-3) < s[j] // want integer divide by zero
	})
	return s, nil
}
