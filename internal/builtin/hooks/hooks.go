// Package hooks runs the user's command hooks: shell commands that are told of
// an event as JSON on standard input, and answer with their exit code and output.
package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/tools"
)

const exitRefuse = 2

// Command is one hook's command line and how to run it.
type Command struct {
	Line string
	// Dir is where it runs. The default is the workspace.
	Dir string
	// Env is the command's whole environment.
	Env []string
	// Timeout defaults to [limits.HookTimeout].
	Timeout time.Duration
}

// Run runs the command. It is the Run of a [tools.Hook].
func (c Command) Run(ctx context.Context, in tools.HookInput) (tools.HookOutput, error) {
	input, err := encode(in)
	if err != nil {
		return tools.HookOutput{}, err
	}
	timeout := cmp.Or(c.Timeout, limits.HookTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	stdout, stderr := &cappedBuffer{room: limits.HookOutputBytes}, &cappedBuffer{room: limits.HookReasonBytes}
	cmd := exec.Command("/bin/sh", "-c", c.Line)
	cmd.Dir, cmd.Env = cmp.Or(c.Dir, in.Workspace), c.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), stdout, stderr
	exit, err := proc.Run(ctx, cmd)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return tools.HookOutput{}, fmt.Errorf("it did not finish in %s; a longer time is set with the hook's timeout", timeout)
	case err != nil:
		return tools.HookOutput{}, err
	case exit.Code == exitRefuse:
		return tools.HookOutput{Refuse: cmp.Or(stderr.text(), "it gave no reason")}, nil
	case exit.Code != 0:
		return tools.HookOutput{}, errors.New(strings.TrimSuffix(exit.String()+": "+stderr.text(), ": "))
	case stdout.cut:
		return tools.HookOutput{}, fmt.Errorf("it printed more than %d bytes", limits.HookOutputBytes)
	}
	return decode(stdout.data)
}

// encode leaves <, > and & unescaped, since a hook may use grep. It writes a
// result's fields even when they are empty.
func encode(in tools.HookInput) ([]byte, error) {
	var value any = in
	if in.Event == "toolresult" {
		value = struct {
			tools.HookInput
			Content string `json:"content"`
			IsError bool   `json:"is_error"`
		}{in, in.Content, in.IsError}
	}
	data, err := textfile.EncodeJSON(value)
	return append(data, '\n'), err
}

// decode ignores plain text, such as a linter's "ok". Output that starts with "{"
// must be a valid answer, or a guard's rewrite could be dropped unnoticed. Unknown
// keys are ignored, so that a filter such as jq or tee can print its input back. The
// keys with which other agents' hooks refuse are an error.
func decode(printed []byte) (tools.HookOutput, error) {
	if text, err := textfile.Decode(printed); err == nil {
		printed = text
	}
	if printed = bytes.TrimSpace(printed); !bytes.HasPrefix(printed, []byte("{")) {
		return tools.HookOutput{}, nil
	}
	var answer struct {
		Context   string           `json:"context"`
		Arguments *json.RawMessage `json:"arguments"`
		Content   *string          `json:"content"`

		Decision           string
		HookSpecificOutput struct{ PermissionDecision string }
		Continue           *bool
		Refuse             string
	}
	dec := json.NewDecoder(bytes.NewReader(printed))
	err := dec.Decode(&answer)
	if err == nil && dec.InputOffset() < int64(len(printed)) {
		err = errors.New("more follows the object")
	}
	verdict := cmp.Or(answer.Decision, answer.HookSpecificOutput.PermissionDecision, "allow")
	if verdict != "allow" && verdict != "approve" || answer.Refuse != "" || answer.Continue != nil && !*answer.Continue {
		err = errors.New("it holds a verdict")
	}
	if err != nil {
		return tools.HookOutput{}, fmt.Errorf(`its output is not one JSON object with "context", "arguments" or "content" (to refuse, exit 2): %w`, err)
	}
	out := tools.HookOutput{Context: answer.Context, Content: answer.Content}
	if answer.Arguments != nil {
		out.Arguments = *answer.Arguments
	}
	return out, nil
}

// cappedBuffer keeps the start of what is written to it.
type cappedBuffer struct {
	data []byte
	room int
	cut  bool
}

func (h *cappedBuffer) Write(p []byte) (int, error) {
	n := min(len(p), h.room-len(h.data))
	h.data, h.cut = append(h.data, p[:n]...), h.cut || n < len(p)
	return len(p), nil
}

func (h *cappedBuffer) text() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(h.data), ""))
	if h.cut {
		text += "…"
	}
	return text
}
