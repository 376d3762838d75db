// Package routine answers a prompt with no model. A routine is the wording of a
// prompt with placeholders for its values, and the input of a plugin with the same
// placeholders. It is learnt from two turns, and matches nothing but that wording.
package routine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Routine is one entry of a routines.json.
type Routine struct {
	// Template is the prompt, with {name} for each value. A literal brace is doubled.
	Template string `json:"template"`
	// Values holds a regular expression for the shape of each value.
	Values map[string]string `json:"values,omitempty"`
	// Input is the plugin's input. Its strings are written like Template, and one that
	// is just {#name} becomes a number.
	Input json.RawMessage `json:"input"`
}

// templatePart is literal text, or the name of a placeholder.
type templatePart struct {
	text        string
	placeholder bool
}

// parseTemplate returns literal parts, which may be empty, with a placeholder
// between each two.
func parseTemplate(template string) (all []templatePart) {
	var literal strings.Builder
	for rest := template; rest != ""; {
		name, after, closed := strings.Cut(rest[1:], "}")
		switch {
		case strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}"):
			literal.WriteByte(rest[0])
			rest = rest[2:]
		case rest[0] == '{' && closed:
			all, rest = append(all, templatePart{text: literal.String()}, templatePart{name, true}), after
			literal.Reset()
		default:
			literal.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return append(all, templatePart{text: literal.String()})
}

func escape(literal string) string { return strings.NewReplacer("{", "{{", "}", "}}").Replace(literal) }

// Match returns the plugin's input, if prompt has exactly the routine's words and
// values of the right shapes.
func (r Routine) Match(prompt string) (json.RawMessage, bool) {
	wanted, given := splitWords(r.Template), splitWords(prompt)
	if len(wanted) != len(given) {
		return nil, false
	}
	values := map[string]string{}
	for i, word := range wanted {
		if !r.matchWord(word, given[i], values) {
			return nil, false
		}
	}
	input, err := decode(r.Input)
	if err == nil {
		input, err = fill(input, values)
	}
	if err != nil {
		return nil, false
	}
	return encode(input), true
}

// matchWord compares a word with a template that has at most one placeholder, and
// adds its value to values.
func (r Routine) matchWord(template, word string, values map[string]string) bool {
	p := parseTemplate(template)
	if len(p) != 3 {
		return len(p) == 1 && p[0].text == word
	}
	rest, starts := strings.CutPrefix(word, p[0].text)
	value, ends := strings.CutSuffix(rest, p[2].text)
	if !starts || !ends {
		return false
	}
	value = unquoted(value)
	name := p[1].text
	if earlier, seen := values[name]; seen {
		return earlier == value
	}
	values[name] = value
	return matchesShape(r.Values[name], value)
}

// matchesShape reports whether a value matches a regular expression of
// [Routine.Values]. A value that starts like an option never does. A space, which
// only a quoted value has, counts as a letter.
func matchesShape(shape, value string) bool {
	pattern, err := regexp.Compile(`^(?:` + shape + `)$`)
	return err == nil && value != "" && value[0] != '-' && !strings.ContainsFunc(value, unicode.IsControl) &&
		pattern.MatchString(strings.ReplaceAll(value, " ", "x"))
}

const quotes = "\"'`"

func unquoted(word string) string {
	if n := len(word); n >= 2 && strings.Contains(quotes, word[:1]) && word[n-1] == word[0] {
		return word[1 : n-1]
	}
	return word
}

// splitWords splits text at white space, except inside quotes that open a word.
func splitWords(text string) (all []string) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		end := 0
		if strings.Contains(quotes, text[:1]) {
			end = 1 + strings.IndexByte(text[1:], text[0])
		}
		end += strings.IndexFunc(text[end:]+" ", unicode.IsSpace)
		all, text = append(all, text[:end]), text[end:]
	}
	return all
}

// fill puts values into the placeholders of a decoded JSON value.
func fill(input any, values map[string]string) (_ any, err error) {
	switch input := input.(type) {
	case map[string]any:
		for key, item := range input {
			if input[key], err = fill(item, values); err != nil {
				return nil, err
			}
		}
	case []any:
		for i, item := range input {
			if input[i], err = fill(item, values); err != nil {
				return nil, err
			}
		}
	case string:
		return fillText(input, values)
	}
	return input, nil
}

func fillText(template string, values map[string]string) (any, error) {
	var text strings.Builder
	for _, p := range parseTemplate(template) {
		name, isNumber := strings.CutPrefix(p.text, "#")
		value, known := values[name]
		switch {
		case !p.placeholder:
			text.WriteString(p.text)
		case !known:
			return nil, fmt.Errorf("the input has {%s}, which the template lacks", p.text)
		case isNumber:
			var number json.Number
			err := json.Unmarshal([]byte(value), &number)
			return number, err
		default:
			text.WriteString(value)
		}
	}
	return text.String(), nil
}

func decode(data json.RawMessage) (value any, err error) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	err = dec.Decode(&value)
	return value, err
}

func encode(value any) json.RawMessage {
	data, _ := textfile.EncodeJSON(value) // it came from JSON
	return data
}
