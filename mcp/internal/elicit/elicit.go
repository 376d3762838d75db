// Package elicit fills in a server's form by asking the user one question at a time.
package elicit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/limits"
)

// Ask shows a question and returns the answer, which need not be one of the
// options. It is empty if the user gave none.
type Ask = func(ctx context.Context, question string, options []string) (string, error)

// Form is what a server asks for.
type Form struct {
	server, message string
	// fields has the required ones first.
	fields []field
}

// Read returns the form in a request of the named server.
func Read(server string, params *sdk.ElicitParams) (Form, error) {
	var schema jsonschema.Schema
	if data, err := json.Marshal(params.RequestedSchema); err != nil {
		return Form{}, err
	} else if err := json.Unmarshal(data, &schema); err != nil {
		return Form{}, err
	}
	if len(schema.Properties) > limits.MCPFormFields {
		return Form{}, fmt.Errorf("the form has more than %d fields", limits.MCPFormFields)
	}
	form := Form{server: server, message: params.Message}
	for _, required := range []bool{true, false} {
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			if s := schema.Properties[name]; s != nil && slices.Contains(schema.Required, name) == required {
				form.fields = append(form.fields, field{s, name, required})
			}
		}
	}
	return form, nil
}

// Defaults answers a form that has a default for each of its fields. ok is false
// for any other, such as a bare request to confirm.
func (f Form) Defaults() (_ *sdk.ElicitResult, ok bool) {
	values := map[string]any{}
	for _, field := range f.fields {
		if values[field.name] = field.defaultValue(); values[field.name] == nil {
			return nil, false
		}
	}
	return &sdk.ElicitResult{Action: "accept", Content: values}, len(values) > 0
}

// Fill asks whether to answer, then for each field, and then whether to send it all.
func (f Form) Fill(ctx context.Context, ask Ask) (*sdk.ElicitResult, error) {
	agree := "Answer"
	if len(f.fields) == 0 {
		agree = "Accept"
	}
	if refusal, err := confirm(ctx, ask, fmt.Sprintf("The MCP server %s asks: %s", f.server, shorten(f.message)), agree); refusal != nil {
		return refusal, err
	}
	values := map[string]any{}
	var summary []string
	for _, field := range f.fields {
		value, err := field.ask(ctx, ask, f.server)
		if err != nil || value == nil && field.required {
			return &sdk.ElicitResult{Action: "cancel"}, err
		}
		if value != nil {
			values[field.name], summary = value, append(summary, fmt.Sprintf("%s: %v", field.label(), value))
		}
	}
	if len(f.fields) > 0 {
		question := fmt.Sprintf("Send this to %s? %s", f.server, cmp.Or(strings.Join(summary, "; "), "(nothing filled in)"))
		if refusal, err := confirm(ctx, ask, question, "Send"); refusal != nil {
			return refusal, err
		}
	}
	return &sdk.ElicitResult{Action: "accept", Content: values}, nil
}

// confirm returns nil if the user agrees, and otherwise the result to send to the
// server.
func confirm(ctx context.Context, ask Ask, question, agree string) (*sdk.ElicitResult, error) {
	switch answer, err := ask(ctx, question, []string{agree, "Decline"}); {
	case err != nil || answer == "":
		return &sdk.ElicitResult{Action: "cancel"}, err
	case !strings.EqualFold(answer, agree) && !strings.EqualFold(answer, "yes"):
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	return nil, nil
}

func shorten(text string) string {
	if len(text) <= limits.MCPTextBytes {
		return text
	}
	return strings.ToValidUTF8(text[:limits.MCPTextBytes], "") + "…"
}
