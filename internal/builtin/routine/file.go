package routine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// File is the name of a plugin's routines, beside its tool.go.
const File = "routines.json"

// Parse reads a routines.json, which messages call name.
func Parse(name string, data []byte) ([]Routine, error) {
	if len(data) > limits.RoutineFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d kB", name, limits.RoutineFileBytes>>10)
	}
	var list []Routine
	if textfile.BlankJSON(data) {
		return nil, nil
	}
	if err := textfile.DecodeJSON(name, data, &list); err != nil {
		return nil, err
	}
	for i, r := range list {
		if err := r.validate(); err != nil {
			return nil, fmt.Errorf("%s: routine %d: %w", name, i+1, err)
		}
	}
	return list, nil
}

func (r Routine) validate() error {
	input, _ := decode(r.Input) // what does not decode is no object
	if _, isObject := input.(map[string]any); !isObject || len(splitWords(r.Template)) == 0 {
		return errors.New(`it needs a "template", and an object as "input"`)
	}
	samples := map[string]string{}
	for _, word := range splitWords(r.Template) {
		p := parseTemplate(word)
		if len(p) > 3 {
			return fmt.Errorf("the word %s has more than one value", word)
		}
		if len(p) == 3 {
			name := p[1].text
			if _, err := regexp.Compile(r.Values[name]); err != nil || r.Values[name] == "" {
				return fmt.Errorf(`"values" needs a regular expression for {%s}`, name)
			}
			samples[name] = "1"
		}
	}
	_, err := fill(input, samples)
	return err
}

// Format writes a routines.json.
func Format(list []Routine) []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, encode(list), "", "  ") // it was just encoded
	return append(out.Bytes(), '\n')
}
