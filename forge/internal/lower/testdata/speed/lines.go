// Reads the same log with a range over a function.
package fixture

import (
	"context"
	"os"
	"strings"
)

func Run(_ context.Context, dir string) (int, error) {
	data, err := os.ReadFile(dir + "/access.log")
	failures := map[string]int{}
	for line := range strings.Lines(string(data)) {
		_, rest, _ := strings.Cut(line, " GET ")
		path, rest, _ := strings.Cut(rest, " ")
		if strings.HasPrefix(rest, "5") {
			failures[path]++
		}
	}
	return len(failures), err
}
