package fixture

import (
	"context"
	"weak"
)

func Run(ctx context.Context, n int) (any, error) {
	return weak.Make(&n), nil // want generic function weak.Make
}
