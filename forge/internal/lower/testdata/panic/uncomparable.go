package fixture

import (
	"context"
)

func Run(ctx context.Context, n int) (any, error) {
	var a, b any = []int{n}, []int{n}
	n++
	return a == b, nil // want comparing uncomparable type []int
}
