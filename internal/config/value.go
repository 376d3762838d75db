package config

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// value is one value in a document. Asking for a type that it does not have
// records a fault in the document and gives the zero value.
type value struct {
	doc  *document
	path string
	raw  any
}

// entries yields a table's keys as they are written, in the file's order.
func (v value) entries() iter.Seq2[string, value] {
	table, ok := v.raw.(map[string]any)
	if !ok {
		v.fail("%s should be a table, as in [%[1]s]", v.path)
	}
	return func(yield func(string, value) bool) {
		byOffset := func(a, b string) int {
			return cmp.Compare(v.doc.offsets[joinKey(v.path, a)], v.doc.offsets[joinKey(v.path, b)])
		}
		for _, key := range slices.SortedFunc(maps.Keys(table), byOffset) {
			if !yield(key, value{v.doc, joinKey(v.path, key), table[key]}) {
				return
			}
		}
	}
}

// fields is entries for keys of ours, which may be spelled Max-Steps or max_steps.
func (v value) fields() iter.Seq2[string, value] {
	return func(yield func(string, value) bool) {
		for key, field := range v.entries() {
			if !yield(canonicalKey(key), field) {
				return
			}
		}
	}
}

func canonicalKey(key string) string { return strings.ReplaceAll(strings.ToLower(key), "-", "_") }

// elements takes a lone value as a list of one.
func (v value) elements() []value {
	list, ok := v.raw.([]any)
	if !ok {
		return []value{v}
	}
	all := make([]value, len(list))
	for i, raw := range list {
		all[i] = value{v.doc, joinKey(v.path, strconv.Itoa(i)), raw}
	}
	return all
}

func (v value) text() string {
	s, ok := v.raw.(string)
	if !ok {
		v.fail("%s should be a string in quotes", v.path)
	}
	return strings.TrimSpace(s)
}

func (v value) texts() []string {
	all := []string{}
	for _, e := range v.elements() {
		all = append(all, e.text())
	}
	return all
}

func (v value) textTable() map[string]string {
	all := map[string]string{}
	for key, e := range v.entries() {
		all[key] = e.text()
	}
	return all
}

func (v value) oneOf(choices ...string) string {
	s := strings.ToLower(v.text())
	if !slices.Contains(choices, s) {
		v.fail("%s is %q; it should be one of: %s", v.path, s, strings.Join(choices, ", "))
	}
	return s
}

func (v value) boolean() bool {
	b, ok := v.raw.(bool)
	if !ok {
		v.fail("%s should be true or false, without quotes", v.path)
	}
	return b
}

// maxNumber keeps every count, size and number of seconds clear of overflow.
const maxNumber = 1 << 40

func (v value) number() float64 {
	n, ok := v.raw.(float64)
	if whole, isWhole := v.raw.(int64); isWhole {
		n, ok = float64(whole), true
	}
	if !ok || math.IsNaN(n) || n < 0 || n > maxNumber {
		v.fail("%s should be a number from 0 up, without quotes", v.path)
		return 0
	}
	return n
}

func (v value) count() int {
	n := v.number()
	if n != math.Trunc(n) {
		v.fail("%s should be a whole number", v.path)
	}
	return int(n)
}

// duration takes seconds, or a string such as "90s" or "5m".
func (v value) duration() time.Duration {
	s := strings.ReplaceAll(fmt.Sprint(v.raw), " ", "")
	if strings.Trim(s, "0123456789.") == "" {
		s += "s"
	}
	d, err := time.ParseDuration(strings.ToLower(s))
	if err != nil || d <= 0 {
		v.fail(`%s should be a time above zero, such as "90s" or "5m"`, v.path)
	}
	return d
}

// size takes bytes, or a string such as "512MB". Units count in 1,024s.
func (v value) size() int64 {
	s := strings.ToLower(strings.ReplaceAll(fmt.Sprint(v.raw), " ", ""))
	digits := strings.TrimRight(s, "kmgib")
	n, err := strconv.ParseFloat(digits, 64)
	power := slices.Index([]string{"", "k", "m", "g"}, strings.TrimSuffix(strings.TrimSuffix(s[len(digits):], "b"), "i"))
	n *= math.Pow(1024, float64(power))
	if err != nil || power < 0 || math.IsNaN(n) || n < 1 || n > maxNumber {
		v.fail(`%s should be a size above zero, such as "512MB"`, v.path)
		return 0
	}
	return int64(n)
}

// String shows the value much as it was written.
func (v value) String() string {
	switch raw := v.raw.(type) {
	case string:
		return strconv.Quote(raw)
	case []any:
		var all []string
		for _, e := range v.elements() {
			all = append(all, e.String())
		}
		return "[" + strings.Join(all, ", ") + "]"
	case map[string]any:
		var all []string
		for key, e := range v.entries() {
			all = append(all, key+" = "+e.String())
		}
		return "{" + strings.Join(all, ", ") + "}"
	default:
		return fmt.Sprint(raw)
	}
}

// unknown warns of a key that means nothing, unless it looks like policy in the
// wrong place or misspelled: going on without that would loosen the rules.
func (v value) unknown() {
	key := canonicalKey(v.path[strings.LastIndexByte(v.path, '.')+1:])
	table, _ := v.raw.(map[string]any)
	switch {
	case key == "deny" || key == "ask" || table["deny"] != nil || table["ask"] != nil:
		v.fail("unknown key %s; deny and ask rules belong under [permissions]", v.path)
	case key == "hook" || key == "hooks":
		v.fail("unknown key %s; a hook begins with [[hooks]]", v.path)
	case key == "mode" || key == "max_cost":
		v.fail("unknown key %s; %s belongs at the top of the file, before any [table]", v.path, key)
	default:
		v.warn("unknown key %s is ignored", v.path)
	}
}

func (v value) errorAt(format string, args ...any) *textfile.Error {
	return textfile.ErrorAt(v.doc.name, v.doc.text, v.doc.offsets[v.path], fmt.Sprintf(format, args...))
}

func (v value) fail(format string, args ...any) {
	if v.doc.err == nil {
		v.doc.err = v.errorAt(format, args...)
	}
}

func (v value) warn(format string, args ...any) {
	v.doc.warnings = append(v.doc.warnings, v.errorAt(format, args...).Error())
}

func (v value) origin() string { return fmt.Sprintf("%s:%d", v.doc.name, v.errorAt("").Line) }
