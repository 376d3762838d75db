// Package jsonanswer holds a model's last reply to a JSON Schema.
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
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, data)
	return &Schema{compact.String(), resolved}, err
}

// Note tells the model what is wanted.
func (s *Schema) Note() string {
	return "A program reads your final answer. It must be one JSON value and nothing else, fitting this JSON Schema:\n" + s.text + "\n"
}

// Value returns the reply's JSON on one line, if it fits. A reply that is not
// JSON as a whole may hold it in its last code block.
func (s *Schema) Value(reply string) (json.RawMessage, error) {
	if start := strings.LastIndex("\n"+strings.TrimSuffix(strings.TrimSpace(reply), "```"), "\n```"); start >= 0 {
		_, block, _ := strings.Cut(strings.TrimSpace(reply)[start:], "\n")
		reply = strings.TrimSuffix(block, "```")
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
