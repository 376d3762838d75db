package fixture

import (
	"context"
	"strings"
)

func Run(ctx context.Context, n int) (int, error) {
	counts := map[string]int{}
	for _, line := range strings.Split(strings.Repeat("The quick brown fox, the lazy Dog.\n", n/2), "\n") {
		for _, word := range strings.Fields(line) {
			counts[strings.ToLower(strings.Trim(word, ".,"))]++
		}
	}
	return counts["the"], nil
}
