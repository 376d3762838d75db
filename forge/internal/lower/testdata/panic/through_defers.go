package fixture

import (
	"context"
	"errors"
)

func Run(ctx context.Context, n int) (any, error) {
	defer func() { n++ }()
	func() {
		defer func() { _ = recover() }()
		panic("recovered")
	}()
	panic(errors.New("boom")) // want panic: boom
}
