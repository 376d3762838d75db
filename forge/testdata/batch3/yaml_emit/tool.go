// Renders a JSON value as block YAML.
package yaml_emit

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the document
	Value map[string]any `json:"value"`
}

func scalar(v any) string {
	switch v := v.(type) {
	case nil:
		return "~"
	case string:
		if _, err := strconv.ParseBool(v); err == nil || strings.ContainsAny(v, ":#") {
			return strconv.Quote(v)
		}
	}
	return fmt.Sprint(v)
}

func children(v any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		switch v := v.(type) {
		case []any:
			for _, e := range v {
				if !yield("-", e) {
					return
				}
			}
		case map[string]any:
			for _, k := range slices.Sorted(maps.Keys(v)) {
				if !yield(k+":", v[k]) {
					return
				}
			}
		}
	}
}

func emit(v any) (lines []string) {
	for label, child := range children(v) {
		sub := emit(child)
		if sub == nil {
			lines = append(lines, label+" "+scalar(child))
			continue
		}
		lines = append(lines, label)
		for _, l := range sub {
			lines = append(lines, "  "+l)
		}
	}
	return
}

func Run(ctx context.Context, in Input) ([]string, error) {
	return emit(in.Value), nil
}
