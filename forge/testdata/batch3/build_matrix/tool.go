// Expands a CI matrix and checks Go build constraints against it.
package build_matrix

import (
	"context"
	"go/build/constraint"
	"iter"
	"path"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// values of each axis
	Axes [][]string `json:"axes"`
	// a go:build line
	Line string `json:"line"`
}

func product[S ~[]E, E any](axes ...S) iter.Seq[S] {
	return func(yield func(S) bool) {
		if len(axes) == 0 {
			yield(nil)
			return
		}
		for _, v := range axes[0] {
			for rest := range product(axes[1:]...) {
				if !yield(append(S{v}, rest...)) {
					return
				}
			}
		}
	}
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	expr, err := constraint.Parse(in.Line)
	if err != nil {
		return nil, err
	}
	builds := map[string]bool{}
	for combo := range product(in.Axes...) {
		builds[path.Join(combo...)] = expr.Eval(func(tag string) bool { return slices.Contains(combo, tag) })
	}
	_, isOr := expr.(*constraint.OrExpr)
	return map[string]any{"expr": expr.String(), "disjunction": isOr, "builds": builds}, nil
}
