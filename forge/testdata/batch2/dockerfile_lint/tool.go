// Applies lint rules to a Dockerfile.
package dockerfile_lint

import (
	"context"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the Dockerfile
	Text string `json:"text"`
}

type instr struct {
	line      int
	cmd, args string
}

type rule interface {
	ID() string
	Check(instr) bool
}

type base struct{ id string }

func (b base) ID() string { return b.id }

type contains struct {
	base
	cmd, needle string
}

func (c contains) Check(i instr) bool { return i.cmd == c.cmd && strings.Contains(i.args, c.needle) }

type repeated struct {
	base
	prev string
}

func (r *repeated) Check(i instr) bool { defer func() { r.prev = i.cmd }(); return i.cmd == r.prev }

func Run(ctx context.Context, in Input) (map[string][]int, error) {
	rules := []rule{contains{base{"no-latest"}, "FROM", ":latest"}, &contains{base: base{"use-copy"}, cmd: "ADD"}, &repeated{base: base{"merge-layers"}}}
	out := map[string][]int{}
	n := 0
	for l := range strings.Lines(in.Text) {
		if n++; l[0] == '#' {
			continue
		}
		i := instr{line: n}
		i.cmd, i.args, _ = strings.Cut(strings.TrimSpace(l), " ")
		for _, r := range rules {
			if r.Check(i) {
				out[r.ID()] = append(out[r.ID()], i.line)
			}
		}
	}
	return out, nil
}
