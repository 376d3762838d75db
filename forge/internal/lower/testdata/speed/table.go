// Fills the table of a longest common subsequence, 1,500 by 1,500.
package fixture

import (
	"context"
	"strings"
)

func Run(context.Context, string) (int, error) {
	a, b := strings.Repeat("interpreter pie", 100), strings.Repeat("a python script", 100)
	t := make([][]int, len(a)+1)
	for i := range t {
		t[i] = make([]int, len(b)+1)
	}
	for i := 1; i <= len(a); i++ {
		for j := 1; j <= len(b); j++ {
			if a[i-1] == b[j-1] {
				t[i][j] = t[i-1][j-1] + 1
			} else {
				t[i][j] = max(t[i-1][j], t[i][j-1])
			}
		}
	}
	return t[len(a)][len(b)], nil
}
