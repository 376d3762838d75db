package fixture

import (
	"context"
	"strings"
)

func describe(n int) string {
	if n == 3 {
		return strings.ToUpper(strings.Repeat(strings.TrimSpace(" x"), -n)) // want negative Repeat count
	}
	return ""
}

func Run(ctx context.Context, n int) (string, error) { return describe(n), nil }
