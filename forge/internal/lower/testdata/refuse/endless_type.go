package fixture

import "context"

type endless interface{ next() interface{ endless } }

func Run(ctx context.Context, n int) (any, error) {
	return new(endless), nil // want nests too deeply
}
