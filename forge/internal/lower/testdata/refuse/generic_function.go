package fixture

import (
	"context"
	"unique"
)

func Run(ctx context.Context, n int) (any, error) {
	return unique.Make(n) == unique.Make(2), nil // want generic function unique.Make
}
