// Matches simple patterns with continuation-passing matchers.
package regex_continuations

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// pattern with ., * and ?
	Pattern string `json:"pattern"`
	// texts to match in full
	Texts []string `json:"texts"`
}

type (
	cont    = func(string) bool
	matcher func(string, cont) bool
)

func char(c byte) matcher {
	return func(s string, k cont) bool { return s != "" && (c == '.' || s[0] == c) && k(s[1:]) }
}

func empty(s string, k cont) bool { return k(s) }

func (m matcher) then(n matcher) matcher {
	return func(s string, k cont) bool { return m(s, func(r string) bool { return n(r, k) }) }
}

func (m matcher) opt(s string, k cont) bool { return m(s, k) || k(s) }

func (m matcher) star(s string, k cont) bool { return m.then(m.star).opt(s, k) }

func Run(ctx context.Context, in Input) (map[string][]any, error) {

	var all matcher = empty
	for p := in.Pattern; p != ""; {
		m := char(p[0])
		if p = p[1:]; p != "" {
			switch p[0] {
			case '*':
				m, p = m.star, p[1:]
			case '?':
				m, p = m.opt, p[1:]
			}
		}
		all = all.then(m)
	}
	out := map[string][]any{}
	for _, t := range in.Texts {
		ends := 0
		ok := all(t, func(rest string) bool { ends++; return rest == "" })
		out[t] = []any{ok, ends}
	}
	return out, nil
}
