package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/shell"
)

const callToolName = "call_tool"

type callToolInput struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// callTool is only a declaration: normalize unwraps its calls, so that hooks,
// the gate and the event stream all see the tool that really runs.
func callTool() Tool {
	return Tool{
		Name:        callToolName,
		Description: "Call an undeclared tool. final: a saved tool's result is your reply.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object","additionalProperties":true},"final":{"type":"boolean"}},"required":["name","arguments"]}`),
		Run: func(ctx context.Context, call *Call) (Result, error) {
			return call.Invoke(ctx, call.Name, call.Arguments), nil
		},
	}
}

// Parallel reports whether a call may run beside other such calls.
func (r *Registry) Parallel(name string, args json.RawMessage) bool {
	call := Call{Name: name, Arguments: args}
	if r.normalize(&call) != nil {
		return false
	}
	tool, _ := r.Lookup(call.Name)
	if !tool.Parallel || tool.Layer != Core {
		return tool.Parallel
	}
	var in struct{ Command, Kind string }
	_ = json.Unmarshal(call.Arguments, &in) // a field of another type is simply left empty
	if tool.Kind == "delegate" {
		return in.Kind == "" || in.Kind == "explore" // every other kind can write
	}
	return in.Command == "" || shell.Independent(in.Command, r.opts.Workspace)
}

// normalize makes the arguments an object and unwraps call_tool. Even when it
// fails, the arguments are left an object.
func (r *Registry) normalize(call *Call) error {
	for range limits.CallDepth {
		args, err := asObject(call.Arguments)
		call.Arguments = args
		if err != nil {
			return fmt.Errorf("invalid arguments for %s: %w", call.Name, err)
		}
		if call.Name != callToolName {
			return nil
		}
		var in callToolInput
		if json.Unmarshal(args, &in) != nil || in.Name == "" {
			return errors.New(`invalid arguments for call_tool: send {"name": "the_tool", "arguments": {…}}`)
		}
		call.Name, call.Arguments = in.Name, in.Arguments
	}
	call.Arguments = json.RawMessage("{}")
	return errors.New("call_tool was given call_tool: name the tool that should run")
}

// asObject accepts nothing, null, and an object that was encoded twice.
func asObject(raw json.RawMessage) (json.RawMessage, error) {
	raw = bytes.TrimSpace(raw)
	var inner string
	if bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &inner) == nil {
		raw = bytes.TrimSpace([]byte(inner))
	}
	switch {
	case len(raw) == 0 || string(raw) == "null":
		return json.RawMessage("{}"), nil
	case !isObject(raw):
		return json.RawMessage("{}"), fmt.Errorf("want a JSON object, got %s", excerpt(raw))
	}
	return raw, nil
}

func isObject(raw []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(raw), []byte("{")) && json.Valid(raw)
}

func excerpt(raw []byte) string {
	const most = 60
	if len(raw) > most {
		return strings.ToValidUTF8(string(raw[:most]), "") + "…"
	}
	return string(raw)
}

func (r *Registry) unknownTool(name string) error {
	var near, core []string
	for _, t := range r.Tools() {
		if t.Layer == Core {
			core = append(core, t.Name)
		}
		if a, b := fold(t.Name), fold(name); b != "" && len(near) < 5 && (strings.Contains(a, b) || strings.Contains(b, a)) {
			near = append(near, t.Name)
		}
	}
	if len(near) > 0 {
		return fmt.Errorf("there is no tool named %q; did you mean %s?", name, strings.Join(near, " or "))
	}
	return fmt.Errorf("there is no tool named %q; the core tools are %s", name, strings.Join(core, ", "))
}

// fold drops the differences that models get wrong in names: case and separators.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' || r == '.' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
