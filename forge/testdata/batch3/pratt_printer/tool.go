// Parses an expression by precedence and prints it fully bracketed.
package pratt_printer

import (
	"context"
	"fmt"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// expressions with space-separated tokens
	Exprs []string `json:"exprs"`
}

type syntaxError struct{ at int }

type reader struct {
	toks []string
	pos  int
}

var powers = map[string]struct{ left, right int }{"+": {1, 2}, "-": {1, 2}, "*": {3, 4}, "^": {7, 6}}

func (p *reader) next() string {
	if p.pos >= len(p.toks) {
		panic(syntaxError{p.pos})
	}
	p.pos++
	return p.toks[p.pos-1]
}

func (p *reader) expr(floor int) string {
	lhs := p.next()
	switch lhs {
	case "(":
		lhs = p.expr(0)
		p.next()
	case "-":
		lhs = "(neg " + p.expr(5) + ")"
	}
	for p.pos < len(p.toks) {
		op := p.toks[p.pos]
		bp, ok := powers[op]
		if !ok || bp.left < floor {
			break
		}
		p.pos++
		lhs = fmt.Sprintf("(%s %s %s)", op, lhs, p.expr(bp.right))
	}
	return lhs
}

func parse(s string) (out string) {
	defer func() {
		if r := recover(); r != nil {
			e, ok := r.(syntaxError)
			if !ok {
				panic(r)
			}
			out = fmt.Sprint("error at token ", e.at)
		}
	}()
	return (&reader{toks: strings.Fields(s)}).expr(0)
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var out []string
	for _, e := range in.Exprs {
		out = append(out, parse(e))
	}
	return out, nil
}
