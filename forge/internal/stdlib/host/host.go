// Package host is how a plugin reaches the agent that runs it. Plugins import
// it as "mentask/host".
package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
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

// Get returns a value from the plugin's own store, or "" for a missing key.
func Get(ctx context.Context, key string) (string, error) {
	return Call(ctx, "host.Get", []string{key})
}

// Put sets a value in the plugin's own store. An empty value deletes the key.
func Put(ctx context.Context, key, value string) error {
	if !utf8.ValidString(key) || !utf8.ValidString(value) {
		return errors.New("host.Put: the store holds UTF-8 text; encode other bytes, as with base64")
	}
	_, err := Call(ctx, "host.Put", []string{key, value})
	return err
}

// Attach hands a file to the user. A picture is also shown to the model.
func Attach(ctx context.Context, name string, data []byte) error {
	_, err := Call(ctx, "host.Attach", []any{name, data})
	return err
}

// Ask makes one request to the model, outside the conversation, and returns its answer.
func Ask(ctx context.Context, prompt string) (string, error) {
	return Call(ctx, "host.Ask", []string{prompt})
}

// Hit is one result of a plugin's Search.
type Hit struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Request is what a plugin's Complete is told.
type Request struct {
	System   string    `json:"system"`
	Messages []Message `json:"messages"`
	Tools    []Tool    `json:"tools"`
}

// Message is one entry of a conversation.
type Message struct {
	// Role is "user", "assistant" or "tool".
	Role string `json:"role"`
	Text string `json:"text"`
	// Calls belong to an assistant's message.
	Calls []ToolCall `json:"calls,omitempty"`
	// CallID, Name and IsError belong to a tool's.
	CallID  string `json:"call_id,omitempty"`
	Name    string `json:"name,omitempty"`
	IsError bool   `json:"is_error,omitempty"`
}

// Tool is one that a [Reply] may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema,omitempty"`
}

// ToolCall asks for a tool to be run. An empty ID is made up.
type ToolCall struct {
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Reply is what a plugin's Complete answers. One with no Calls ends the turn.
type Reply struct {
	Text  string     `json:"text,omitempty"`
	Calls []ToolCall `json:"calls,omitempty"`
}
