// Reports unbalanced brackets, ignoring strings and comments.
package bracket_checker

import (
	"context"
	"fmt"
	"iter"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// code to check
	Source string `json:"source"`
}

type position struct{ Line, Col int }

type Problem struct {
	position
	Msg string
}

func runes(s string) iter.Seq2[position, rune] {
	return func(yield func(position, rune) bool) {
		p := position{1, 0}
		for _, r := range s {
			if p.Col++; !yield(p, r) {
				return
			}
			if r == '\n' {
				p = position{Line: p.Line + 1}
			}
		}
	}
}

func Run(ctx context.Context, in Input) ([]Problem, error) {

	type opener struct {
		at   position
		want rune
	}

	var (
		stack       []opener
		out         []Problem
		until, prev rune
	)
	closers := map[rune]rune{'(': ')', '[': ']', '{': '}'}
	for p, r := range runes(in.Source) {
		switch {
		case until != 0:
			if r == until {
				until = 0
			}
		case r == '"':
			until = r
		case r == '/' && prev == '/':
			until = '\n'
		case closers[r] != 0:
			stack = append(stack, opener{p, closers[r]})
		case strings.ContainsRune(")]}", r):
			if len(stack) == 0 {
				out = append(out, Problem{p, "nothing to close"})
				break
			}
			if top := stack[len(stack)-1]; top.want != r {
				out = append(out, Problem{p, fmt.Sprintf("want %q for %+v", top.want, top.at)})
			}
			stack = stack[:len(stack)-1]
		}
		prev = r
	}
	for _, o := range stack {
		out = append(out, Problem{o.at, "never closed"})
	}
	return out, nil
}
