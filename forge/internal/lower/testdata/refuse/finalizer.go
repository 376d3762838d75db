package fixture

import (
	"context"
	"runtime"
)

func Run(ctx context.Context, n int) (any, error) {
	runtime.SetFinalizer(&n, func(*int) {}) // want runtime.SetFinalizer would run late or never
	return n, nil
}
