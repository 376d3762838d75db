// Package host is how a plugin reaches the agent that runs it. Plugins import
// it as "mentask/host".
package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// Event is what a hook function is told.
type Event struct {
	Event     string          `json:"event"`
	Session   string          `json:"session"`
	Workspace string          `json:"workspace"`
	Prompt    string          `json:"prompt"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Content   string          `json:"content"`
	IsError   bool            `json:"is_error"`
}

// Verdict is a hook function's answer. The zero Verdict changes nothing.
type Verdict struct {
	Context   string          `json:"context,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Content   *string         `json:"content,omitempty"`
	Refuse    string          `json:"refuse,omitempty"`
}

// send carries a call to the agent. A native build sets it from a second file
// of this package, so that plugins cannot replace it.
var send func(ctx context.Context, name string, args json.RawMessage) (string, error)

// Call runs another tool with args encoded as JSON, and returns its result.
func Call(ctx context.Context, name string, args any) (string, error) {
	data, err := json.Marshal(args)
	if err != nil {
		return "", fmt.Errorf("host.Call %s: %w", name, err)
	}
	if send == nil {
		return "", errors.New("host.Call: no agent is attached")
	}
	return send(ctx, name, data)
}
