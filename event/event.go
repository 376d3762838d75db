// Package event defines the one stream through which an agent reports what it
// does. Every front end is a consumer of it, and its JSON form is what
// "mentask run --json" prints. Consumers ignore types and fields that they do
// not know.
package event

import (
	"encoding/json"

	"github.com/mentask-go/mentask/llm"
)

// Type says which fields of an [Event] are set.
type Type string

// The types, each with its fields.
const (
	Session    Type = "session"     // ID, Model, Version
	Level      Type = "level"       // Level, Reason
	Text       Type = "text"        // Text, a fragment
	Reasoning  Type = "reasoning"   // Text, a fragment
	Discard    Type = "discard"     // the fragments since the last request belong to a failed attempt
	ToolCall   Type = "tool_call"   // ID, Name, Arguments, Title, Subject, ToolKind
	Progress   Type = "progress"    // ID; Kind "output" with Text, or "stage" with Name and Millis
	ToolResult Type = "tool_result" // ID, Name, Content, IsError, Refused, Diff, Millis
	Plan       Type = "plan"        // Plan, the whole checklist
	Notice     Type = "notice"      // Kind, Text
	Usage      Type = "usage"       // Usage and Model, of one request
	File       Type = "file"        // ID, Name, MediaType, Size and Path, of a file for the user
	Done       Type = "done"        // Reason, Text
)

// Event is one thing that happened.
type Event struct {
	Type Type `json:"type"`
	// Parent is the ID of the call that the event happened inside: a delegate,
	// or a plugin that calls tools.
	Parent string `json:"parent,omitempty"`

	ID      string `json:"id,omitempty"`
	Model   string `json:"model,omitempty"`
	Version int    `json:"version,omitempty"`
	Level   string `json:"level,omitempty"`
	// Reason explains a Level. For Done it is "completed", "stalled",
	// "max_steps", "max_cost", "interrupted" or "error".
	Reason string `json:"reason,omitempty"`
	// Kind of a Notice is "stall", "fallback", "retry", "handoff", "plugin",
	// "trust", "mcp", "error", or another word.
	Kind string `json:"kind,omitempty"`
	Text string `json:"text,omitempty"`

	Name      string          `json:"name,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	// Diff is a unified diff of what a call changed.
	Diff   string  `json:"diff,omitempty"`
	Millis float64 `json:"ms,omitempty"`

	Plan []Step `json:"plan,omitempty"`

	*llm.Usage

	// Title and Subject say in one line what a call does, such as "Read" and "go.mod".
	Title   string `json:"title,omitempty"`
	Subject string `json:"subject,omitempty"`
	// ToolKind is the Kind of the tool that is called.
	ToolKind string `json:"tool_kind,omitempty"`
	// Refused is set when the gate or a hook stopped the call.
	Refused bool `json:"refused,omitempty"`

	// Session is the conversation that the event belongs to, also inside a
	// delegate. Principal is whom that conversation works for.
	Session   string `json:"session,omitempty"`
	Principal string `json:"principal,omitempty"`

	// MediaType and Size, in bytes, describe a File. Path is where it was saved.
	MediaType string `json:"media_type,omitempty"`
	Size      int64  `json:"size,omitempty"`
	Path      string `json:"path,omitempty"`
}

// Step is one line of a plan.
type Step struct {
	Text string `json:"text"`
	// Status is "pending", "active" or "done".
	Status string `json:"status"`
}

// MarshalJSON writes the fields that scripts rely on even when they are empty.
func (e Event) MarshalJSON() ([]byte, error) {
	type fields Event
	// Fields added since format 1 was released stay last, for scripts that match text.
	switch e.Type {
	case ToolResult:
		return json.Marshal(struct {
			fields
			Content   string `json:"content"`
			IsError   bool   `json:"is_error"`
			Refused   bool   `json:"refused,omitempty"`
			Session   string `json:"session,omitempty"`
			Principal string `json:"principal,omitempty"`
		}{fields(e), e.Content, e.IsError, e.Refused, e.Session, e.Principal})
	case Done:
		return json.Marshal(struct {
			fields
			Text      string `json:"text"`
			Session   string `json:"session,omitempty"`
			Principal string `json:"principal,omitempty"`
		}{fields(e), e.Text, e.Session, e.Principal})
	case File:
		return json.Marshal(struct {
			fields
			Size int64 `json:"size"`
		}{fields(e), e.Size})
	default:
		return json.Marshal(fields(e))
	}
}
