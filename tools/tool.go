// Package tools holds the registry of tools and the one path that every call
// takes, whether it comes from a model, a plugin, an editor or the command line.
//
// Make a tool with [New], add it to a [Registry], and run it with
// [Registry.Call].
package tools

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// Layer says where a tool comes from. When names collide, the lower layer wins.
type Layer string

// The layers, from the lowest.
const (
	Core   Layer = "core"
	MCP    Layer = "mcp"
	Forged Layer = "forged"
)

// Tool is something that a model can call. It holds no permission logic: Access
// says what a call would touch, and the gate decides.
type Tool struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments, which are an object.
	Schema json.RawMessage
	// Title is the word that front ends show for a call, such as "Read", followed
	// by the values of the arguments that Subject names. Without a Title they show
	// the Name and all arguments.
	Title   string
	Subject []string
	// Kind tells front ends how to draw a call: "read" or "edit" (the file in its
	// "path" argument), "search", "fetch", "command", "program" or "forge" (the Go
	// in its "source" argument), "plan", "ask" or "delegate". It may be empty.
	Kind string
	// Layer defaults to Core.
	Layer Layer
	// Parallel lets calls run beside other such calls of the same step. For a core
	// tool with a "command" argument, it applies only to commands that are known to
	// only read.
	Parallel bool
	// Access is given arguments that fit the schema and must change nothing.
	// A tool without it is treated as a risky act.
	Access func(ctx context.Context, call *Call) (trust.Access, error)
	// Run does the work. An error becomes a failed result, with its text after
	// whatever content was returned.
	Run func(ctx context.Context, call *Call) (Result, error)
}

// Result is the answer to a call.
type Result struct {
	Content string
	Images  []llm.Image
	IsError bool
	// Diff is a unified diff of what changed, for the user. The model gets it only
	// at the end of a Note, and only if it is short.
	Diff string
	// Refused is set by the registry when the gate or a hook stopped the call.
	Refused bool
	// Changed is set by the registry when the call was allowed to change things.
	Changed bool
	// Note is what a model is told after Content. Events, hooks and programs get
	// Content alone, which they may parse.
	Note string
}

// New makes a tool whose schema is derived from In, a struct. Fields with
// omitempty or omitzero are optional, and a `jsonschema:"…"` tag describes one.
// It panics if In has no JSON form.
func New[In any](name, description string,
	access func(context.Context, *Call, In) (trust.Access, error),
	run func(context.Context, *Call, In) (Result, error),
) Tool {
	t := Tool{Name: name, Description: description, Schema: schemaFor[In](), Run: typed(run)}
	if access != nil {
		t.Access = typed(access)
	}
	return t
}

func typed[In, Out any](f func(context.Context, *Call, In) (Out, error)) func(context.Context, *Call) (Out, error) {
	return func(ctx context.Context, call *Call) (Out, error) {
		var in In
		if err := json.Unmarshal(call.Arguments, &in); err != nil {
			var zero Out
			return zero, fmt.Errorf("invalid arguments for %s: %w", call.Name, err)
		}
		return f(ctx, call, in)
	}
}

func schemaFor[In any]() json.RawMessage {
	s, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: anyValueSchemas()})
	if err != nil {
		panic(fmt.Sprintf("tools.New: %v", err))
	}
	slim(s)
	data, err := json.Marshal(s)
	if err != nil {
		panic(fmt.Sprintf("tools.New: %v", err))
	}
	return data
}
