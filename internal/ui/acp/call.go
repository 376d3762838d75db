package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/export"
)

// call is a tool call as the editor shows it.
type call struct {
	title string
	kind  sdk.ToolKind
	// file is absolute, and set for a call that reads or changes one file.
	file      string
	arguments json.RawMessage

	// output is the end of the live output, and sentAt is when it was last sent.
	output string
	sentAt time.Time
}

func newCall(e event.Event, workspace string) *call {
	c := &call{kind: toolKind(e.ToolKind), arguments: e.Arguments}
	title := strings.TrimSpace(e.Title + " " + e.Subject)
	switch e.ToolKind {
	case "read", "edit":
		var args struct{ Path string }
		_ = json.Unmarshal(e.Arguments, &args) // the call's result reports bad arguments
		c.file = absolute(workspace, args.Path)
	case "command": // editors show the title as a command line
		title = e.Subject
	}
	c.title = cmp.Or(fmt.Sprintf("%.*s", limits.EditorTitle, title), "a tool")
	return c
}

// toolKind gives the protocol's word for a tool's kind.
func toolKind(kind string) sdk.ToolKind {
	switch kind {
	case "read":
		return sdk.ToolKindRead
	case "edit", "forge":
		return sdk.ToolKindEdit
	case "search":
		return sdk.ToolKindSearch
	case "command", "program":
		return sdk.ToolKindExecute
	case "fetch":
		return sdk.ToolKindFetch
	case "plan", "delegate":
		return sdk.ToolKindThink
	}
	return sdk.ToolKindOther
}

func (c *call) start(id string) sdk.SessionUpdate {
	opts := []sdk.ToolCallStartOpt{sdk.WithStartKind(c.kind), sdk.WithStartStatus(sdk.ToolCallStatusInProgress)}
	if c.file != "" {
		opts = append(opts, sdk.WithStartLocations([]sdk.ToolCallLocation{{Path: c.file}}))
	}
	return sdk.StartToolCall(sdk.ToolCallId(id), c.title, append(opts, sdk.WithStartRawInput(c.arguments))...)
}

// progress adds to the live output, and reports whether an update is due. Each
// one replaces the last, so they are kept small and few.
func (c *call) progress(text string, now time.Time) bool {
	c.output += text
	c.output = strings.ToValidUTF8(c.output[max(0, len(c.output)-limits.EditorOutputBytes):], "")
	if now.Sub(c.sentAt) < limits.EditorOutputPause {
		return false
	}
	c.sentAt = now
	return true
}

// fenced keeps text from being read as Markdown.
func fenced(language, text string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(export.Fenced(language, text)))
}
