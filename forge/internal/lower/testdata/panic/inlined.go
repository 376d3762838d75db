package fixture

import (
	"context"
	"strings"
)

func pad(n int) string {
	return strings.Repeat(" ", n) // want 9:23: panic: strings: negative Repeat count
}

func Run(ctx context.Context, n int) (string, error) {
	text := strings.Repeat("-", n)
	for {
		text += pad(n)
		n--
	}
}
