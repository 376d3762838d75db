package fixture

import (
	"context"
	"weak"
)

func Run(ctx context.Context, n int) (any, error) {
	var p weak.Pointer[int]
	return p.Value(), nil // want methods of the generic type weak.Pointer[int]
}
