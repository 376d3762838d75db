package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// anyValueSchemas stops json.RawMessage from being described as a byte array.
// The description keeps the schema an object: some services reject a bare true.
func anyValueSchemas() map[reflect.Type]*jsonschema.Schema {
	return map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Description: "any JSON"}}
}

// slim drops what an inferred schema says needlessly, since every request pays
// for it. Unknown arguments are refused all the same; see validator.check.
func slim(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
	}
	slim(s.Items)
	slim(s.AdditionalProperties)
	for _, p := range s.Properties {
		slim(p)
	}
}

// validator checks arguments against one tool's schema.
type validator struct {
	raw    json.RawMessage
	schema jsonschema.Schema
	// resolved is nil for a schema that the library cannot compile, such as an
	// older draft from an MCP server. Only its top level is checked then.
	resolved *jsonschema.Resolved
}

func newValidator(raw json.RawMessage) *validator {
	v := &validator{raw: raw}
	if json.Unmarshal(raw, &v.schema) != nil {
		v.schema = jsonschema.Schema{}
		return v
	}
	if !strings.Contains(v.schema.Schema, "draft-07") {
		v.schema.Schema = ""
	}
	v.resolved, _ = v.schema.Resolve(nil)
	return v
}

// repair mends slips that have only one meaning: null for an optional argument,
// 2.0 for an integer, and a number, boolean, array or object sent inside a string.
// The result has no duplicate keys, so every later reader sees the same values.
func (v *validator) repair(args json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(args, &fields) != nil {
		return args
	}
	for name, value := range fields {
		prop := v.schema.Properties[name]
		if prop == nil || prop.Type == "" {
			continue
		}
		var text string
		switch {
		case string(value) == "null":
			if !slices.Contains(v.schema.Required, name) {
				delete(fields, name)
			}
		case prop.Type != "string" && json.Unmarshal(value, &text) == nil && json.Valid([]byte(text)):
			fields[name] = json.RawMessage(text)
		}
		if whole, zeros, ok := strings.Cut(string(fields[name]), "."); ok && prop.Type == "integer" && strings.Trim(zeros, "0") == "" {
			fields[name] = json.RawMessage(whole)
		}
	}
	data, err := textfile.EncodeJSON(fields)
	if err != nil {
		return args
	}
	return data
}

// check returns an error that lets a model correct its call.
func (v *validator) check(tool string, args json.RawMessage) error {
	var fields map[string]any
	if err := json.Unmarshal(args, &fields); err != nil {
		return fmt.Errorf("invalid arguments for %s: %w", tool, err)
	}
	var problems []string
	for _, name := range v.schema.Required {
		if _, ok := fields[name]; !ok {
			problems = append(problems, fmt.Sprintf("%q is required", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if v.closed() && v.schema.Properties[name] == nil {
			problems = append(problems, fmt.Sprintf("there is no argument %q", name))
		}
	}
	if len(problems) == 0 && v.resolved != nil {
		if err := v.resolved.Validate(fields); err != nil {
			problems = append(problems, plainProblem(err))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return fmt.Errorf("invalid arguments for %s: %s. Its schema: %s", tool, strings.Join(problems, "; "), v.raw)
}

// closed reports whether the schema lists all of its arguments. An unknown one
// is then a mistake: ignoring it would quietly do something else than was meant.
func (v *validator) closed() bool {
	s := &v.schema
	return len(s.Properties) > 0 && s.AdditionalProperties == nil && s.PatternProperties == nil &&
		s.Ref == "" && len(s.AllOf)+len(s.AnyOf)+len(s.OneOf) == 0
}

// plainProblem keeps the innermost of the library's nested "validating" clauses.
func plainProblem(err error) string {
	text := err.Error()
	if i := strings.LastIndex(text, "validating "); i >= 0 {
		text = text[i+len("validating "):]
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "/properties/"), "/properties/", ".")
	return capText(strings.ReplaceAll(text, "/items", "[]"), 500)
}
