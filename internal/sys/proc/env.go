package proc

import (
	"slices"
	"strings"
)

// Getenv looks a name up in the environment that is meant for a child.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if rest, ok := strings.CutPrefix(entry, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:]
		}
	}
	return ""
}

// SetEnv returns a copy of env in which each NAME=value of entries replaces the
// old value. An entry that is only a NAME removes it.
func SetEnv(env []string, entries ...string) []string {
	out := append(make([]string, 0, len(env)+len(entries)), env...)
	for _, entry := range entries {
		name, _, hasValue := strings.Cut(entry, "=")
		prefix := name + "="
		out = slices.DeleteFunc(out, func(old string) bool { return strings.HasPrefix(old, prefix) })
		if hasValue {
			out = append(out, entry)
		}
	}
	return out
}
