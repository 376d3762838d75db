package fixture

import (
	"context"
	"strings"
)

func Run(ctx context.Context, n int) (int, error) {
	a, b := strings.Repeat("abcde", n/200), strings.Repeat("badce", 40)
	t := make([][]int, len(a)+1)
	for i := range t {
		t[i] = make([]int, len(b)+1)
	}
	for i := 1; i <= len(a); i++ {
		for j := 1; j <= len(b); j++ {
			if a[i-1] == b[j-1] {
				t[i][j] = t[i-1][j-1] + 1
			} else if t[i-1][j] > t[i][j-1] {
				t[i][j] = t[i-1][j]
			} else {
				t[i][j] = t[i][j-1]
			}
		}
	}
	return t[len(a)][len(b)], nil
}
