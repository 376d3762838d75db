package example

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// decode reads JSON and normalises its numbers, so that 2 equals 2.0.
func decode(data json.RawMessage) any {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var v any
	if dec.Decode(&v) != nil {
		return nil
	}
	return normalize(v)
}

func normalize(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = normalize(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = normalize(v[key])
		}
	case json.Number:
		// Whole numbers stay as written: a float64 would merge large ones.
		if f, err := v.Float64(); err == nil && strings.ContainsAny(string(v), ".eE") {
			return json.Number(strconv.FormatFloat(f, 'f', -1, 64))
		}
	}
	return v
}

// firstDifference names the first place where two values differ, for values too large
// to compare by eye.
func firstDifference(path string, got, want any) string {
	switch got := got.(type) {
	case []any:
		if want, ok := want.([]any); ok && len(got) == len(want) {
			for i := range got {
				if !reflect.DeepEqual(got[i], want[i]) {
					return firstDifference(fmt.Sprintf("%s[%d]", path, i), got[i], want[i])
				}
			}
		}
	case map[string]any:
		if want, ok := want.(map[string]any); ok {
			for _, key := range slices.Sorted(maps.Keys(got)) {
				if w, ok := want[key]; !ok {
					return fmt.Sprintf("; want has no %s.%s", path, key)
				} else if !reflect.DeepEqual(got[key], w) {
					return firstDifference(path+"."+key, got[key], w)
				}
			}
		}
	}
	if path == "" {
		return ""
	}
	return fmt.Sprintf("; at %s got %s, want %s", path, Excerpt([]byte(compact(got))), Excerpt([]byte(compact(want))))
}

// Readable is JSON on one line, without the escapes of <, > and & that Go adds
// for web pages.
func Readable(data json.RawMessage) string {
	return strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(compact(data))
}

func compact(v any) string {
	data, err := textfile.EncodeJSON(v)
	if err != nil {
		return fmt.Sprintf("%s", v)
	}
	return string(data)
}
