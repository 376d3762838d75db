package fixture

import (
	"context"
)

func Run(ctx context.Context, n int) (any, error) {
	s := []int{1}
	n++
	return s[n], nil // want index out of range [4] with length 1
}
