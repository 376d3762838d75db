// Infers a Go type from a JSON sample.
package json_to_struct

import (
	"context"
	"encoding/json"
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// a JSON document
	Sample string `json:"sample"`
}

func exported(s string) string {
	parts := strings.Split(s, "_")
	for i, p := range parts {
		parts[i] = strings.ToUpper(p[:1]) + p[1:]
	}
	return strings.Join(parts, "")
}

func infer(v any) string {
	switch t := v.(type) {
	case json.Number:
		if _, err := t.Int64(); err == nil {
			return "int64"
		}
		return "float64"
	case string, bool:
		return fmt.Sprintf("%T", t)
	case []any:
		if len(t) > 0 {
			return "[]" + infer(t[0])
		}
	case map[string]any:
		s := "struct {\n"
		for _, k := range slices.Sorted(maps.Keys(t)) {
			s += fmt.Sprintf("%s %s `json:%q`\n", exported(k), infer(t[k]), k)
		}
		return s + "}"
	}
	return "any"
}

func Run(ctx context.Context, in Input) (string, error) {
	dec := json.NewDecoder(strings.NewReader(in.Sample))
	dec.UseNumber()

	var v any
	if err := dec.Decode(&v); err != nil {
		return "", err
	}
	src, err := format.Source([]byte("type Root " + infer(v)))
	return string(src), err
}
