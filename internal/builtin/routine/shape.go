package routine

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const anyWord = `[\pL\pN_]+`

// shapeOf returns a regular expression for values like both of these: digits
// where both have digits, and the same punctuation and file extension.
func shapeOf(value pair) string {
	if strings.Contains(value[0]+value[1], " ") { // quoted text
		return ".+"
	}
	extension := path.Ext(value[0])
	if extension != path.Ext(value[1]) || !strings.ContainsFunc(extension, unicode.IsLetter) {
		extension = ""
	}
	a, separatorsA := segments(strings.TrimSuffix(value[0], extension))
	b, separatorsB := segments(strings.TrimSuffix(value[1], extension))
	if !slices.Equal(separatorsA, separatorsB) {
		separators := slices.Concat(separatorsA, separatorsB)
		slices.Sort(separators)
		return anyWord + `(?:(?:` + strings.Join(slices.Compact(separators), "|") + `)` + anyWord + `)*` + regexp.QuoteMeta(extension)
	}
	var shape strings.Builder
	for i := range a {
		shape.WriteString(segmentShape(a[i], b[i], len(a) > 1 && separatorsA[0] != `\.`))
		if i < len(separatorsA) {
			shape.WriteString(separatorsA[i])
		}
	}
	return shape.String() + regexp.QuoteMeta(extension)
}

// segments splits a value at its punctuation, which it returns as regular expressions.
func segments(value string) (texts, separators []string) {
	texts = []string{""}
	for _, r := range value {
		if isSeparator(r) && r != '_' {
			texts, separators = append(texts, ""), append(separators, regexp.QuoteMeta(string(r)))
		} else {
			texts[len(texts)-1] += string(r)
		}
	}
	return texts, separators
}

// segmentShape keeps the width of a number where that may be part of a date.
func segmentShape(a, b string, fixedWidth bool) string {
	digits := !strings.ContainsFunc(a+b, func(r rune) bool { return r < '0' || r > '9' })
	switch {
	case a == "" && b == "":
		return ""
	case digits && fixedWidth && len(a) == len(b) && len(a) > 1:
		return `\d{` + strconv.Itoa(len(a)) + `}`
	case digits:
		return `\d+`
	case !strings.ContainsFunc(a+b, unicode.IsDigit):
		return `\pL[\pL\pN_]*`
	}
	// Both of "day1" and "day12" end in a number, so "days" is something else.
	if stem := strings.TrimRightFunc(a, unicode.IsDigit); stem == strings.TrimRightFunc(b, unicode.IsDigit) && stem != a && stem != b {
		return regexp.QuoteMeta(stem) + `\d+`
	}
	return anyWord
}
