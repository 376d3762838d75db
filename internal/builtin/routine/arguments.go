package routine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Arguments reads what follows "/NAME": a JSON object, or words. A word is
// key=value, or else the value of the next argument in the schema's order. A list
// takes all the words that are left, and so does a lone string.
func Arguments(name string, schema json.RawMessage, text string) (json.RawMessage, error) {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "{") {
		if !json.Valid([]byte(text)) {
			return nil, fmt.Errorf("the arguments of /%s start with a brace, but are not valid JSON", name)
		}
		return json.RawMessage(text), nil
	}
	var s jsonschema.Schema
	if err := json.Unmarshal(schema, &s); err != nil {
		return nil, err
	}
	keys := propertyOrder(schema)
	input, loose := map[string]any{}, []string(nil)
	for given := words(text); len(given) > 0; given = given[1:] {
		key, value, named := strings.Cut(given[0], "=")
		if !named || s.Properties[key] == nil {
			loose = append(loose, unquoted(given[0]))
			continue
		}
		// A quote that opens after the sign holds the following words too.
		given = words(strings.Join(append([]string{value}, given[1:]...), " "))
		if value == "" {
			given = append([]string{""}, given...)
		}
		input[key] = typed(s.Properties[key], unquoted(given[0]))
	}
	free := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return input[key] != nil })
	for _, key := range free {
		switch property := s.Properties[key]; {
		case len(loose) == 0:
		case property.Items != nil:
			var list []any
			for _, word := range loose {
				list = append(list, typed(property.Items, word))
			}
			input[key], loose = list, nil
		case len(keys) == 1:
			input[key], loose = typed(property, strings.Join(loose, " ")), nil
		default:
			input[key], loose = typed(property, loose[0]), loose[1:]
		}
	}
	if len(loose) > 0 {
		return nil, fmt.Errorf("%q is one argument too many; write /%s %s, and quote a value that has spaces", loose[0], name, strings.ToUpper(strings.Join(keys, " ")))
	}
	return encode(input), nil
}

// typed takes a word as JSON where the schema wants no string. The schema's check
// reports a word that is neither.
func typed(property *jsonschema.Schema, word string) any {
	if property.Type != "string" && !slices.Contains(property.Types, "string") && json.Valid([]byte(word)) {
		return json.RawMessage(word)
	}
	return word
}

// propertyOrder lists a schema's properties as they are written, which for a
// plugin is the order of its Input's fields.
func propertyOrder(schema json.RawMessage) (keys []string) {
	var s struct{ Properties json.RawMessage }
	_ = json.Unmarshal(schema, &s) // the caller has read it
	dec := json.NewDecoder(strings.NewReader(string(s.Properties)))
	for _, err := dec.Token(); err == nil && dec.More(); err = dec.Decode(new(json.RawMessage)) {
		token, _ := dec.Token() // in an object, a key comes next
		keys = append(keys, fmt.Sprint(token))
	}
	return keys
}
