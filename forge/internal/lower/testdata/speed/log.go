// Summarises a 50 MB access log by status and path.
package fixture

import (
	"bufio"
	"context"
	"os"
	"strconv"
	"strings"
)

type stats struct{ count, total, slowest int }

func parse(line string) (path string, status, ms int, ok bool) {
	fields := strings.Fields(line)
	if len(fields) < 7 {
		return "", 0, 0, false
	}
	status, err := strconv.Atoi(fields[4])
	if err != nil {
		return "", 0, 0, false
	}
	ms, err = strconv.Atoi(strings.TrimSuffix(fields[5], "ms"))
	return fields[3], status, ms, err == nil
}

func Run(_ context.Context, dir string) (int, error) {
	f, err := os.Open(dir + "/access.log")
	if err != nil {
		return 0, err
	}
	defer f.Close()
	byPath, byStatus := map[string]*stats{}, map[int]int{}
	lines := bufio.NewScanner(f)
	for lines.Scan() {
		path, status, ms, ok := parse(lines.Text())
		if !ok {
			continue
		}
		byStatus[status]++
		s := byPath[path]
		if s == nil {
			s = &stats{}
			byPath[path] = s
		}
		s.count++
		s.total += ms
		s.slowest = max(s.slowest, ms)
	}
	sum := byStatus[500]
	for _, s := range byPath {
		sum += s.total/s.count + s.slowest
	}
	return sum, lines.Err()
}
