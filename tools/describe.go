package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/llm"
)

// Describe returns the event that announces a call, so that a stored call can be
// shown again.
func (r *Registry) Describe(stored llm.Call) event.Event {
	call := Call{ID: stored.ID, Name: stored.Name, Arguments: stored.Arguments}
	_ = r.normalize(&call) // the call's result says what was wrong with it
	return r.describe(call)
}

// describe returns the event that announces a call, with a one-line title and
// subject for front ends.
func (r *Registry) describe(call Call) event.Event {
	tool, _ := r.Lookup(call.Name)
	var args map[string]json.RawMessage
	_ = json.Unmarshal(call.Arguments, &args) // normalize has made them an object

	var parts []string
	separator := " in "
	for _, name := range tool.Subject {
		if text := argumentText(args[name]); text != "" {
			parts = append(parts, text)
		}
	}
	if tool.Title == "" {
		parts, separator = nil, ", "
		for _, name := range slices.Sorted(maps.Keys(args)) {
			parts = append(parts, name+": "+argumentText(args[name]))
		}
	}
	// Scrubbing comes before cutting, which could leave half a secret.
	subject := r.scrub(strings.Join(parts, separator))
	const enough = 500 // bytes, for the widest terminal
	return event.Event{
		Type: event.ToolCall, ID: call.ID, Name: call.Name, Arguments: call.Arguments, ToolKind: tool.Kind,
		Title:   termtext.Line(cmp.Or(tool.Title, call.Name)),
		Subject: termtext.Line(strings.ToValidUTF8(subject[:min(len(subject), enough)], "")),
	}
}

// argumentText returns a string as it is, and any other value as JSON.
func argumentText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // a missing argument is ""
	return compact.String()
}
