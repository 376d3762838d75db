// Finds an assignment for a CNF formula.
package sat_solver

import (
	"context"
	"fmt"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// clauses of signed variable numbers
	Clauses []Clause `json:"clauses"`
}

type Lit int

type Clause []Lit

func (l Lit) String() string {
	if l < 0 {
		return "¬" + (-l).String()
	}
	return string(rune('a' + l - 1))
}

func assume(cs []Clause, l Lit) (out []Clause) {
	for _, c := range cs {
		if !slices.Contains(c, l) {
			out = append(out, slices.DeleteFunc(slices.Clone(c), func(x Lit) bool { return x == -l }))
		}
	}
	return
}

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var tried []Lit

	var solve func([]Clause) ([]Lit, bool)
	solve = func(cs []Clause) ([]Lit, bool) {
		if len(cs) == 0 {
			return nil, true
		}
		c := slices.MinFunc(cs, func(a, b Clause) int { return len(a) - len(b) })
		if len(c) > 0 {
			for _, l := range [...]Lit{c[0], -c[0]} {
				tried = append(tried, l)
				if rest, ok := solve(assume(cs, l)); ok {
					return append(rest, l), true
				}
			}
		}
		return nil, false
	}
	model, ok := solve(in.Clauses)
	return map[string]any{"sat": ok, "model": model, "tried": fmt.Sprint(tried)}, nil
}
