package transcript

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// arguments holds a call's arguments as the model wrote them, unchecked.
type arguments map[string]json.RawMessage

func parseArguments(raw json.RawMessage) arguments {
	var args arguments
	_ = json.Unmarshal(raw, &args) // the registry reports arguments that are not an object
	return args
}

// text returns a string argument, and any other as JSON.
func (a arguments) text(name string) string {
	var s string
	if json.Unmarshal(a[name], &s) == nil {
		return s
	}
	var b bytes.Buffer
	_ = json.Compact(&b, a[name]) // a missing argument is ""
	return b.String()
}

// pairs returns "name: value" for each argument but the skipped ones.
func (a arguments) pairs(skip ...string) []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if !slices.Contains(skip, name) {
			pairs = append(pairs, name+": "+a.text(name))
		}
	}
	return pairs
}
