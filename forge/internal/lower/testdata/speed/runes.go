package fixture

import (
	"context"
	"strings"
	"unicode"
)

func Run(ctx context.Context, n int) (int, error) {
	upper := 0
	for i := 0; i < n/4; i++ {
		for _, r := range strings.TrimSpace("Mentask forges Tools ") {
			if r != ' ' && unicode.IsUpper(r) {
				upper++
			}
		}
	}
	return upper, nil
}
