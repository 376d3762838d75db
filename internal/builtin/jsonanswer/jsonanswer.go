// Package jsonanswer checks a model's last reply against a JSON Schema.
package jsonanswer

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mentask-go/mentask/tools"
)

// Schema says what an answer must look like.
type Schema struct {
	text     string
	resolved *jsonschema.Resolved
}

// NewSchema reads a JSON Schema. It fetches nothing, so a remote $ref is an error.
func NewSchema(data json.RawMessage) (*Schema, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(data, &schema); err != nil {
		return nil, err
	}
	// The validator knows two drafts, each by one exact address, and would reject
	// every answer to a schema that names another.
	switch version := schema.Schema; {
	case version == "", strings.Contains(version, "/draft/2020-12/"):
		schema.Schema = ""
	case strings.Contains(version, "/draft-04/"), strings.Contains(version, "/draft-06/"), strings.Contains(version, "/draft-07/"):
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	default:
		return nil, fmt.Errorf(`"$schema" is %q; name draft-07 or 2020-12, or leave it out`, version)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, data)
	return &Schema{compact.String(), resolved}, err
}

// Note returns the instruction that gives the model the schema.
func (s *Schema) Note() string {
	return "A program reads your final answer. It must be one JSON value and nothing else, fitting this JSON Schema:\n" + s.text + "\n"
}

// Value returns the reply's JSON on one line, if it fits. A reply that is not
// JSON as a whole may hold it in its last code block.
func (s *Schema) Value(reply string) (json.RawMessage, error) {
	// No line of JSON starts with a fence, so every second part is a code block.
	if parts := strings.Split("\n"+reply, "\n```"); len(parts) > 1 {
		_, block, _ := strings.Cut(parts[len(parts)/2*2-1], "\n")
		reply = strings.TrimSuffix(strings.TrimSpace(block), "```")
	}
	var value any
	if err := json.Unmarshal([]byte(reply), &value); err != nil {
		return nil, fmt.Errorf("the answer is not one JSON value: %w", err)
	}
	if err := s.resolved.Validate(value); err != nil {
		return nil, fmt.Errorf("the answer does not fit the schema: %w", err)
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, []byte(reply))
	return compact.Bytes(), err
}

// Retry is what the model is told when [Schema.Value] has failed.
func Retry(err error) string { return err.Error() + ". Answer again, with the JSON value alone." }

// Hook sends an answer that does not fit back to the model, within the same turn.
func (s *Schema) Hook() tools.Hook {
	return tools.Hook{Name: "--schema", Event: "followup", Run: func(_ context.Context, in tools.HookInput) (out tools.HookOutput, _ error) {
		if _, err := s.Value(in.Content); err != nil {
			out.Context = Retry(err)
		}
		return out, nil
	}}
}
