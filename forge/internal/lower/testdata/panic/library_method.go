package fixture

import (
	"context"
	"strings"
)

func Run(ctx context.Context, n int) (any, error) {
	var b strings.Builder
	b.WriteString("a")
	b.Grow(-n) // want negative count
	return b.String(), nil
}
