// Rolls a Go cover profile up by directory.
package coverage_rollup

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// contents of a cover profile
	Profile string `json:"profile"`
}

type ratio struct{ hit, all int }

func (r ratio) MarshalText() ([]byte, error) {
	n := r.hit * 10 / r.all
	return fmt.Appendf(nil, "%s%s %5.1f%%", strings.Repeat("█", n), strings.Repeat("·", 10-n), 100*float64(r.hit)/float64(r.all)), nil
}

func Run(ctx context.Context, in Input) (map[string]ratio, error) {
	out := map[string]ratio{}
	r := bufio.NewReader(strings.NewReader(in.Profile))
	r.ReadString('\n')
	for {
		line, err := r.ReadString('\n')
		if err == io.EOF {
			break
		}
		file, rest, _ := strings.Cut(line, ":")

		var span string
		var stmts, count int
		if _, err := fmt.Sscan(rest, &span, &stmts, &count); err != nil {
			return nil, err
		}
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			c := out[dir]
			c.all += stmts
			c.hit += stmts * min(count, 1)
			out[dir] = c
		}
	}
	return out, nil
}
