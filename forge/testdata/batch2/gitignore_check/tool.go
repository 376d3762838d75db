// Decides which paths a list of ignore rules hides.
package gitignore_check

import (
	"context"
	"path"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// ignore patterns, later ones winning
	Rules []string `json:"rules"`
	// paths to test
	Paths []string `json:"paths"`
}

func match(pat, segs []string) bool {
	switch {
	case len(pat) == 0:
		return len(segs) == 0
	case pat[0] == "**":
		for i := range len(segs) + 1 {
			if match(pat[1:], segs[i:]) {
				return true
			}
		}
		return false
	case len(segs) == 0:
		return false
	}
	ok, _ := path.Match(pat[0], segs[0])
	return ok && match(pat[1:], segs[1:])
}

type Decision struct {
	Ignored bool `json:"ignored"`
	Rule    *int `json:"rule"`
}

func Run(ctx context.Context, in Input) (map[string]Decision, error) {
	out := map[string]Decision{}
	for _, p := range in.Paths {
		var d Decision
		for i, r := range in.Rules {
			r, negated := strings.CutPrefix(r, "!")
			if !strings.Contains(r, "/") {
				r = "**/" + r
			}
			if match(strings.Split(r, "/"), strings.Split(p, "/")) {
				d = Decision{!negated, &i}
			}
		}
		out[p] = d
	}
	return out, nil
}
