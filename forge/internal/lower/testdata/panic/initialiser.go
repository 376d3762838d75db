package fixture

import (
	"context"
)

var table = build()

func build() (m map[int]int) {
	m[1] = 2 // want assignment to entry in nil map
	return m
}

func Run(ctx context.Context, n int) (any, error) {
	return table, nil
}
