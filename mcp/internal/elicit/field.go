package elicit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mentask-go/mentask/internal/limits"
)

// field is one value of a form: text, a number, a yes or no, or choices from a list.
type field struct {
	*jsonschema.Schema
	name     string
	required bool
}

type choice struct {
	label string
	value any
}

func (f field) label() string { return shorten(cmp.Or(f.Title, f.name)) }

// defaultValue is the default, or nil.
func (f field) defaultValue() (value any) {
	_ = json.Unmarshal(f.Default, &value) // there may be none
	return value
}

func (f field) choices() (all []choice) {
	list := cmp.Or(f.Items, f.Schema)
	if list.Type == "boolean" {
		return []choice{{"Yes", true}, {"No", false}}
	}
	labels, _ := list.Extra["enumNames"].([]any) // the older way to label them
	for i, value := range list.Enum {
		label := value
		if i < len(labels) {
			label = labels[i]
		}
		all = append(all, choice{fmt.Sprint(label), value})
	}
	for _, option := range slices.Concat(list.OneOf, list.AnyOf) {
		if option != nil && option.Const != nil {
			all = append(all, choice{cmp.Or(option.Title, fmt.Sprint(*option.Const)), *option.Const})
		}
	}
	return all
}

// ask returns the user's value, the default if they give none, or else nil.
func (f field) ask(ctx context.Context, ask Ask, server string) (any, error) {
	const skip = "Leave it out"
	var options []string
	for _, c := range f.choices() {
		options = append(options, c.label)
	}
	question := fmt.Sprintf("%s asks for %s.", server, f.label())
	if f.Description != "" {
		question += " " + shorten(f.Description)
	}
	switch {
	case f.Type == "array":
		question, options = question+" Separate them with commas: "+strings.Join(options, ", "), nil
	case len(options) > 0 && !f.required && f.defaultValue() == nil:
		options = append(options, skip)
	}
	if f.defaultValue() != nil {
		question += fmt.Sprintf(" (default: %s)", shorten(fmt.Sprint(f.defaultValue())))
	} else if !f.required {
		question += " (optional)"
	}
	problem := ""
	for range limits.MCPFormTries {
		answer, err := ask(ctx, problem+question, options)
		if answer = strings.TrimSpace(answer); err != nil || answer == "" || answer == skip {
			return f.defaultValue(), err
		}
		value := f.parse(answer)
		if err = f.validate(value); err == nil {
			return value, nil
		}
		problem = fmt.Sprintf("That does not fit (%s). ", strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return nil, nil
}

func (f field) parse(answer string) any {
	if f.Type != "array" {
		return f.parseOne(answer)
	}
	values := []any{}
	for item := range strings.SplitSeq(answer, ",") {
		values = append(values, f.parseOne(strings.TrimSpace(item)))
	}
	return values
}

func (f field) parseOne(answer string) any {
	for _, c := range f.choices() {
		if strings.EqualFold(answer, c.label) {
			return c.value
		}
	}
	var value any
	if f.Type == "string" || f.Type == "array" || json.Unmarshal([]byte(answer), &value) != nil {
		return answer
	}
	return value
}

func (f field) validate(value any) error {
	resolved, err := f.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(value)
}
