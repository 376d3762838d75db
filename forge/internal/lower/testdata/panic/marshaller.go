package fixture

import (
	"context"
)

type value struct{ x any }

func (v value) MarshalJSON() ([]byte, error) {
	return v.x.([]byte), nil // want interface {} is nil, not []uint8
}

func Run(ctx context.Context, n int) (any, error) {
	return value{}, nil
}
