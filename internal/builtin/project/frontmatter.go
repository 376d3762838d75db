package project

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// field is one key of a Markdown file's front matter.
type field struct {
	// key is as it was written, and raw is all the text after its colon.
	key, raw string
}

// splitFrontMatter returns the fields between two opening lines of "---", and
// the rest of the text. Each field is parsed by itself, because real files are
// often not valid YAML as a whole: "argument-hint: [file] [mode]" is usual.
func splitFrontMatter(text string) (fields []field, body string, found bool) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if strings.TrimSpace(first) != "---" {
		return nil, text, false
	}
	var starts []int
	at := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			starts = append(starts, at)
			for i, start := range starts[:len(starts)-1] {
				key, raw, _ := strings.Cut(rest[start:starts[i+1]], ":")
				fields = append(fields, field{key, raw})
			}
			return fields, rest[at+len(line):], true
		}
		if key, _, ok := strings.Cut(line, ":"); ok && key != "" && key[0] != '-' && !strings.ContainsFunc(key, notInKey) {
			starts = append(starts, at)
		}
		at += len(line)
	}
	return nil, text, false
}

func notInKey(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
}

// name is the key in lower case, without "-" and "_".
func (f field) name() string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(f.key, "-", ""), "_", ""))
}

// value is the zero Node if the field is not valid YAML.
func (f field) value() yaml.Node {
	var doc struct{ Value yaml.Node }
	if yaml.Unmarshal([]byte("value: "+f.raw), &doc) != nil {
		return yaml.Node{}
	}
	return doc.Value
}

// freeText returns free text on one line. Unquoted text is taken as it was written,
// so that "#12" is no comment and "[file]" no list.
func (f field) freeText() string {
	text := f.raw
	if v := f.value(); v.Kind == yaml.ScalarNode && v.Style != 0 {
		text = v.Value
	}
	return strings.Join(strings.Fields(text), " ")
}

// word returns a value such as a name, without any comment after it.
func (f field) word() string {
	if v := f.value(); v.Kind == yaml.ScalarNode {
		return strings.TrimSpace(v.Value)
	}
	return f.freeText()
}

func (f field) isTrue() bool {
	switch strings.ToLower(f.word()) {
	case "true", "yes", "on", "1":
		return true
	}
	return false
}

// list reads a YAML list, or items separated by commas or spaces outside brackets.
func (f field) list() []string {
	items := []string{}
	if strings.HasPrefix(strings.TrimSpace(f.raw), "- ") {
		for line := range strings.Lines(f.raw) {
			if item, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
				items = append(items, field{raw: item}.word())
			}
		}
		return items
	}
	// In a list on one line, YAML would split "Bash(a, b)" and refuse "*.go".
	text := f.word()
	if strings.HasPrefix(text, "[") {
		text = strings.TrimSuffix(text[1:], "]")
	}
	depth := 0
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool {
		switch r {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		return depth <= 0 && (r == ',' || r == ' ')
	}) {
		items = append(items, strings.Trim(item, `"'`))
	}
	return items
}
