package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/export"
)

// call is a tool call as the editor shows it.
type call struct {
	title string
	kind  sdk.ToolKind
	// file is absolute, and set for a call that reads or changes one file.
	file      string
	arguments json.RawMessage

	output string
	sent   time.Time
}

func newCall(name string, arguments json.RawMessage, workspace string) *call {
	var args struct{ Command, Pattern, Path, URL, Query, Task, Name string }
	_ = json.Unmarshal(arguments, &args) // what is not a string stays out of the title
	c := &call{kind: sdk.ToolKindOther, arguments: arguments}
	subject := cmp.Or(args.Pattern, args.Path, args.URL, args.Query, args.Task, args.Name)
	switch name {
	case "read_file":
		c.kind, c.file = sdk.ToolKindRead, absolute(workspace, args.Path)
	case "write_file", "edit_file":
		c.kind, c.file = sdk.ToolKindEdit, absolute(workspace, args.Path)
	case "forge_plugin":
		c.kind = sdk.ToolKindEdit
	case "list_dir", "glob_find", "grep_search", "find_tools":
		c.kind = sdk.ToolKindSearch
	case "run_shell_command":
		c.kind, name, subject = sdk.ToolKindExecute, "", args.Command
	case "run_go":
		c.kind = sdk.ToolKindExecute
	case "web_fetch":
		c.kind = sdk.ToolKindFetch
	case "plan", "delegate":
		c.kind = sdk.ToolKindThink
	}
	c.title = cmp.Or(fmt.Sprintf("%.*s", limits.EditorTitle, termtext.Line(strings.TrimSpace(name+" "+subject))), "a tool")
	return c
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
	if now.Sub(c.sent) < limits.EditorOutputPause {
		return false
	}
	c.sent = now
	return true
}

// fenced keeps text from being read as Markdown.
func fenced(language, text string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(export.Fenced(language, text)))
}
