package fixture

import (
	"context"
	"expvar" // want package expvar is not in the interpreter
)

func Run(ctx context.Context, n int) (any, error) {
	return expvar.Get("x"), nil
}
