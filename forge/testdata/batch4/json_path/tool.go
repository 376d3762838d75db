// Selects values from a document with a dotted path and wildcards.
package json_path

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the document
	Doc any `json:"doc"`
	// paths to evaluate
	Paths []string `json:"paths"`
}

func query(v any, steps []string) iter.Seq[any] {
	return func(yield func(any) bool) {
		if len(steps) == 0 {
			yield(v)
			return
		}

		var next []any
		switch step := steps[0]; node := v.(type) {
		case map[string]any:
			for _, k := range slices.Sorted(maps.Keys(node)) {
				if step == "*" || step == k {
					next = append(next, node[k])
				}
			}
		case []any:
			if i, err := strconv.Atoi(step); err == nil {
				next = []any{node[(i+len(node))%len(node)]}
			} else if step == "*" {
				next = node
			}
		}
		for _, n := range next {
			for found := range query(n, steps[1:]) {
				if !yield(found) {
					return
				}
			}
		}
	}
}

func Run(ctx context.Context, in Input) (map[string][]any, error) {
	out := map[string][]any{}
	for _, p := range in.Paths {
		out[p] = slices.Collect(query(in.Doc, strings.Split(p, ".")))
	}
	return out, nil
}
