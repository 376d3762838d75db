// Expands shell-style braces.
package brace_expand

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// patterns to expand
	Patterns []string `json:"patterns"`
}

func expand(s string) []string {
	open := strings.IndexByte(s, '{')
	if open < 0 {
		return []string{s}
	}

	var alts []string
	depth, start, i := 0, open+1, open
	for ; ; i++ {
		switch s[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 || depth == 1 && s[i] == ',' {
			alts, start = append(alts, s[start:i]), i+1
		}
		if depth == 0 {
			break
		}
	}

	var lo, hi int
	if n, _ := fmt.Sscanf(alts[0], "%d..%d", &lo, &hi); n == 2 {
		alts = nil
		for v := lo; v <= hi; v++ {
			alts = append(alts, strconv.Itoa(v))
		}
	}

	var out []string
	for _, a := range alts {
		out = append(out, expand(s[:open]+a+s[i+1:])...)
	}
	return out
}

func Run(ctx context.Context, in Input) (map[string][]string, error) {
	out := map[string][]string{}
	for _, p := range in.Patterns {
		out[p] = expand(p)
	}
	return out, nil
}
