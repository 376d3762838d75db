package routine

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Turn is a prompt with the input of the call that answered it.
type Turn struct {
	Prompt string
	Input  json.RawMessage
}

// pair is a text as it stands in each of two turns.
type pair [2]string

// field is a string or a number that differs between two inputs.
type field struct {
	pair
	key    string
	number bool
	set    func(template string)
}

// Learn returns the routine that gives both turns, if their prompts differ only
// in values that explain all that differs in their inputs.
func Learn(a, b Turn) (Routine, bool) {
	// First each value is the longest text that some field holds. If another field
	// then cannot be made from the values, they are cut to what all fields hold.
	for _, sharedByAll := range []bool{false, true} {
		if r, ok := learn(a, b, sharedByAll); ok && r.reproduces(a) && r.reproduces(b) && !r.hasImplicitDate() {
			return r, true
		}
	}
	return Routine{}, false
}

func learn(a, b Turn, sharedByAll bool) (Routine, bool) {
	first, second := splitWords(a.Prompt), splitWords(b.Prompt)
	input, _ := decode(a.Input) // what does not decode is no object
	other, _ := decode(b.Input)
	var fields []field
	if _, isObject := input.(map[string]any); !isObject || len(first) != len(second) || !collectDifferences(input, other, "", nil, &fields) {
		return Routine{}, false
	}
	r, names, literal := Routine{Values: map[string]string{}}, map[pair]string{}, 0
	for i, word := range first {
		if word == second[i] {
			first[i], literal = escape(word), literal+1
			continue
		}
		before, value, after, key := findValue(pair{word, second[i]}, fields, sharedByAll)
		if key == "" {
			return Routine{}, false
		}
		if names[value] == "" {
			names[value] = r.unusedName(key)
			r.Values[names[value]] = shapeOf(value)
		}
		first[i] = escape(before) + "{" + names[value] + "}" + escape(after)
	}
	for _, f := range fields {
		template, ok := fieldTemplate(f.pair, names)
		if !ok || f.number && names[f.pair] == "" {
			return Routine{}, false
		}
		if f.number {
			template = "{#" + names[f.pair] + "}"
		}
		f.set(template)
	}
	r.Template, r.Input = strings.Join(first, " "), encode(input)
	// A prompt that is only a value, or one word such as "again", depends on the
	// conversation.
	return r, literal > 0 && len(first) > 1
}

// collectDifferences adds the strings and numbers that differ between two decoded
// inputs to fields, and escapes the braces in a's strings. Set replaces a in its
// parent. It reports false if the inputs differ in any other way.
func collectDifferences(a, b any, key string, set func(string), fields *[]field) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && len(a) == len(b) && !slices.ContainsFunc(slices.Sorted(maps.Keys(a)), func(k string) bool {
			return !collectDifferences(a[k], b[k], k, func(text string) { a[k] = text }, fields)
		})
	case []any:
		b, ok := b.([]any)
		for i := 0; ok && i < len(a); i++ {
			ok = len(a) == len(b) && collectDifferences(a[i], b[i], key, func(text string) { a[i] = text }, fields)
		}
		return ok && len(a) == len(b)
	case string:
		b, ok := b.(string)
		if set(escape(a)); a != b {
			*fields = append(*fields, field{pair{a, b}, key, false, set})
		}
		return ok
	case json.Number:
		b, ok := b.(json.Number)
		if a != b {
			*fields = append(*fields, field{pair{string(a), string(b)}, key, true, set})
		}
		return ok
	}
	return a == b
}

// findValue picks the part of a differing word that the inputs hold too, and
// returns it with the key of a field that holds it. The key is "" if there is none.
func findValue(word pair, fields []field, sharedByAll bool) (before string, value pair, after, key string) {
	a, b := tokens(word[0]), tokens(word[1])
	lead, trail := 0, 0
	for lead < min(len(a), len(b))-1 && a[lead] == b[lead] {
		lead++
	}
	for trail < min(len(a), len(b))-lead-1 && a[len(a)-1-trail] == b[len(b)-1-trail] {
		trail++
	}
	cut := func(i, j int) pair {
		return pair{unquoted(strings.Join(a[i:len(a)-j], "")), unquoted(strings.Join(b[i:len(b)-j], ""))}
	}
	differing := cut(lead, trail)
	for i := range lead + 1 {
		for j := range trail + 1 {
			candidate := cut(i, j)
			at := slices.IndexFunc(fields, func(f field) bool { return f.pair == candidate })
			if at < 0 && (candidate == differing || isAlphanumeric(a[i]) && isAlphanumeric(a[len(a)-1-j])) {
				at = slices.IndexFunc(fields, func(f field) bool { return f.contains(candidate) })
			}
			if at < 0 || len(candidate[0]) <= len(value[0]) ||
				sharedByAll && slices.ContainsFunc(fields, func(f field) bool { return f.contains(differing) && !f.contains(candidate) }) {
				continue
			}
			before, value, after, key = strings.Join(a[:i], ""), candidate, strings.Join(a[len(a)-j:], ""), cmp.Or(fields[at].key, "value")
		}
	}
	return before, value, after, key
}

func (p pair) contains(value pair) bool {
	return strings.Contains(p[0], value[0]) && strings.Contains(p[1], value[1])
}

// tokens splits text into runs of letters, runs of digits, and single other characters.
func tokens(text string) (all []string) {
	start := 0
	for i := range text {
		if i > 0 && !sameToken(text[:i], text[i:]) {
			all, start = append(all, text[start:i]), i
		}
	}
	return append(all, text[start:])
}

// sameToken reports whether the end of one text and the start of the next are in one
// token.
func sameToken(left, right string) bool {
	l, _ := utf8.DecodeLastRuneInString(left)
	r, _ := utf8.DecodeRuneInString(right)
	return unicode.IsLetter(l) && unicode.IsLetter(r) || unicode.IsDigit(l) && unicode.IsDigit(r)
}

func isAlphanumeric(token string) bool { return !strings.ContainsFunc(token, isSeparator) }

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// fieldTemplate writes a field as the text that both turns share, with placeholders
// for the named values. It reports false if they do not cover every difference.
func fieldTemplate(text pair, names map[pair]string) (string, bool) {
	values := slices.SortedFunc(maps.Keys(names), func(x, y pair) int { return cmp.Or(len(y[0])-len(x[0]), cmp.Compare(names[x], names[y])) })
	starts := func(text, value string) bool {
		rest, ok := strings.CutPrefix(text, value)
		return ok && !sameToken(value, rest)
	}
	var template strings.Builder
	for text != (pair{}) {
		shared := tokens(text[0])[0]
		taken, written := pair{shared, shared}, escape(shared)
		if i := slices.IndexFunc(values, func(v pair) bool { return starts(text[0], v[0]) && starts(text[1], v[1]) }); i >= 0 {
			taken, written = values[i], "{"+names[values[i]]+"}"
		} else if shared == "" || !starts(text[1], shared) {
			return "", false
		}
		template.WriteString(written)
		text = pair{text[0][len(taken[0]):], text[1][len(taken[1]):]}
	}
	return template.String(), true
}

func (r Routine) unusedName(key string) string {
	key = cmp.Or(strings.Join(strings.FieldsFunc(key, isSeparator), "_"), "value")
	name := key
	for n := 2; r.Values[name] != ""; n++ {
		name = key + strconv.Itoa(n)
	}
	return name
}

// reproduces reports whether the routine makes exactly the call that the turn made.
func (r Routine) reproduces(t Turn) bool {
	input, ok := r.Match(t.Prompt)
	got, _ := decode(input) // nil if there is no match
	want, _ := decode(t.Input)
	return ok && reflect.DeepEqual(got, want)
}

// hasImplicitDate reports whether the input has a fixed date that the prompt
// lacks. The model worked it out from a word such as "today", and it would go stale.
func (r Routine) hasImplicitDate() bool {
	dates := regexp.MustCompile(`\b(19|20)\d\d-?[01]\d(-?[0-3]\d)?\b`).FindAllString(string(r.Input), -1)
	return slices.ContainsFunc(dates, func(date string) bool { return !strings.Contains(r.Template, date) })
}
