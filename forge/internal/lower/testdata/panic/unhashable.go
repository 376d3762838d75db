package fixture

import (
	"context"
)

func Run(ctx context.Context, n int) (any, error) {
	m := map[any]int{}
	n++
	m[[]int{n}]++ // want unhashable
	return len(m), nil
}
