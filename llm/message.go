// Package llm holds the provider-neutral form of a conversation and the
// [Provider] interface that every model adapter implements.
//
// The JSON form of [Message] is what gets stored, so its field names never
// change.
package llm

import "encoding/json"

// Role says who wrote a message.
type Role string

// The roles.
const (
	// System opens a context: it holds the system prompt and the declared
	// tools. A conversation gets a new one at each handoff.
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	// Tool holds the result of one call.
	Tool Role = "tool"
)

// Message is one entry of a conversation.
type Message struct {
	Role Role `json:"role"`
	// Text is the author's own words.
	Text string `json:"text,omitempty"`
	// Note is what the agent appended for the model: guidance, news, nudges.
	// It is kept apart so that a user's words can be shown and carried verbatim.
	Note   string  `json:"note,omitempty"`
	Images []Image `json:"images,omitempty"`
	// Carried marks a copy of an earlier message that was taken into a new
	// context. Transcripts and search leave it out.
	Carried bool `json:"carried,omitempty"`

	// Tools are the tools that a System message declares.
	Tools []ToolSpec `json:"tools,omitempty"`

	// Level is set on the User message that starts a turn.
	Level string `json:"level,omitempty"`

	// Reasoning and Calls belong to an Assistant message.
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	// Model is the [Model.ID] of the assistant that wrote the message.
	Model string `json:"model,omitempty"`
	// Replay is opaque provider state, such as signed reasoning. An adapter
	// sends it back only when Model is its own.
	Replay json.RawMessage `json:"replay,omitempty"`

	// CallID, Name and IsError belong to a Tool message.
	CallID  string `json:"call_id,omitempty"`
	Name    string `json:"name,omitempty"`
	IsError bool   `json:"is_error,omitempty"`
}

// Content is the text that a model is sent: Text, then Note.
func (m Message) Content() string {
	if m.Text == "" || m.Note == "" {
		return m.Text + m.Note
	}
	return m.Text + "\n\n" + m.Note
}

// Image is a picture attached to a User or Tool message.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Call is a model's request to run a tool.
type Call struct {
	// ID is never empty.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is always a JSON object, so that history can be replayed.
	Arguments json.RawMessage `json:"arguments"`
	// Problem says why the call must not run: it was cut off, or its arguments
	// were malformed. The model is given this text as the call's result.
	Problem string `json:"problem,omitempty"`
}

// ToolSpec declares a tool to a model.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}
