package fixture

import (
	"context"
)

//go:linkname now time.now // want go:linkname needs the compiler
func now() int64

func Run(ctx context.Context, n int) (any, error) {
	return n, nil
}
