package fixture

import (
	"context"
	"io"
)

func Run(ctx context.Context, n int) (any, error) {
	var r io.Reader
	n++
	return r.Read(nil) // want nil pointer dereference
}
