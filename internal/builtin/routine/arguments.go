package routine

import (
	"bytes"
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
	input, positional := map[string]any{}, []string(nil)
	for given := splitWords(text); len(given) > 0; given = given[1:] {
		key, value, named := strings.Cut(given[0], "=")
		if !named || s.Properties[key] == nil {
			positional = append(positional, unquoted(given[0]))
			continue
		}
		// In key="two words", the quote opens after the "=", so the rest is split again.
		given = splitWords(strings.Join(append([]string{value}, given[1:]...), " "))
		if value == "" {
			given = append([]string{""}, given...)
		}
		input[key] = jsonValue(s.Properties[key], unquoted(given[0]))
	}
	free := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return input[key] != nil })
	for _, key := range free {
		switch property := s.Properties[key]; {
		case len(positional) == 0:
		case property.Items != nil:
			var list []any
			for _, word := range positional {
				list = append(list, jsonValue(property.Items, word))
			}
			input[key], positional = list, nil
		case len(keys) == 1:
			input[key], positional = jsonValue(property, strings.Join(positional, " ")), nil
		default:
			input[key], positional = jsonValue(property, positional[0]), positional[1:]
		}
	}
	if len(positional) > 0 {
		return nil, fmt.Errorf("%q is one argument too many; write %s, and quote a value that has spaces", positional[0], Usage(name, schema))
	}
	return encode(input), nil
}

// Usage shows how to run a plugin as "/NAME", with its arguments in their order.
func Usage(name string, schema json.RawMessage) string {
	return strings.TrimSpace("/" + name + " " + strings.ToUpper(strings.Join(propertyOrder(schema), " ")))
}

// jsonValue takes a word as JSON unless the schema wants a string. A word of the
// wrong type is reported later, by the schema check.
func jsonValue(property *jsonschema.Schema, word string) any {
	if property.Type != "string" && !slices.Contains(property.Types, "string") && json.Valid([]byte(word)) {
		return json.RawMessage(word)
	}
	return word
}

// propertyOrder lists a schema's properties as they are written, which for a
// plugin is the order of its Input's fields.
func propertyOrder(schema json.RawMessage) (keys []string) {
	var s struct{ Properties json.RawMessage }
	_ = json.Unmarshal(schema, &s) // a plugin's schema is valid
	dec := json.NewDecoder(bytes.NewReader(s.Properties))
	for _, err := dec.Token(); err == nil && dec.More(); err = dec.Decode(new(json.RawMessage)) {
		token, _ := dec.Token() // in an object, a key comes next
		keys = append(keys, fmt.Sprint(token))
	}
	return keys
}
