package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/mentask-go/mentask/event"
)

// Hook takes part in a turn or a call. Hooks of one event run in the order in
// which their sources were first given to [Registry.Set].
type Hook struct {
	// Name identifies the hook in messages.
	Name string
	// Event is "screen" (once a turn: add context or refuse), "contribute" (add
	// context to a request), "toolcall" (rewrite or refuse), "toolresult"
	// (change a result) or "followup" (ask for another step). "context" adds to the
	// system prompt, and "search" to what find_tools finds for the Prompt.
	Event string
	// Match is a pattern for the tool's name, with * as wildcard. Empty matches all.
	Match string
	// Run answers the event. If it fails, a screen or toolcall hook refuses, and
	// any other is reported and skipped.
	Run func(context.Context, HookInput) (HookOutput, error)
}

// HookInput is what a hook is told.
type HookInput struct {
	Event     string          `json:"event"`
	Session   string          `json:"session"`
	Workspace string          `json:"workspace"`
	Prompt    string          `json:"prompt,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`

	// Principal and ReadOnly are those of the call or the turn, as in [Call].
	Principal string `json:"-"`
	ReadOnly  bool   `json:"-"`

	// parent is the call that the event belongs to. For an event of a turn it has no
	// ID.
	parent Call
}

// Invoke calls a tool for a running hook, as [Call.Invoke] does for a tool. The
// user's yes to the hooked call does not cover it.
func (in HookInput) Invoke(ctx context.Context, name string, args json.RawMessage) Result {
	if in.parent.registry == nil {
		return failure(fmt.Errorf("%s was not called: only a hook that a registry runs can call tools", name))
	}
	return in.parent.Invoke(ctx, name, args)
}

// HookOutput is a hook's answer. The zero value lets things go on.
type HookOutput struct {
	// Context is text to append. From a followup hook it asks for another step.
	Context string `json:"context,omitempty"`
	// Arguments replace those of the call.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Content replaces that of the result.
	Content *string `json:"content,omitempty"`
	// Refuse is the reason to stop.
	Refuse string `json:"refuse,omitempty"`
}

// RunHooks runs the hooks of in.Event in order, each seeing what the earlier
// ones changed, and stops at the first refusal. Failures that do not refuse are
// reported to emit.
func (r *Registry) RunHooks(ctx context.Context, in HookInput, emit func(event.Event)) HookOutput {
	in.Workspace = r.opts.Workspace
	in.parent.registry, in.parent.Emit = r, r.scrubbing(emit)
	in.parent.Session, in.parent.Principal, in.parent.ReadOnly = in.Session, in.Principal, in.ReadOnly
	var all HookOutput
	for _, h := range r.hooksFor(in) {
		if r.opts.BeforeHook != nil {
			r.opts.BeforeHook(h)
		}
		out, err := runHook(ctx, h, in)
		switch {
		case err != nil && (in.Event == "screen" || in.Event == "toolcall"):
			all.Refuse = r.scrub(fmt.Sprintf("hook %s failed, which refuses: %v", h.Name, err))
			return all
		case err != nil:
			emit(event.Event{Type: event.Notice, Kind: "hook", Text: r.scrub(fmt.Sprintf("%s hook %s failed: %v", in.Event, h.Name, err))})
			continue
		case out.Refuse != "" && in.Event == "contribute": // there is nothing to refuse
			emit(event.Event{Type: event.Notice, Kind: "hook", Text: r.scrub(fmt.Sprintf("contribute hook %s added nothing: %s", h.Name, out.Refuse))})
			continue
		case out.Refuse != "":
			all.Refuse = r.scrub(fmt.Sprintf("refused by hook %s: %s", h.Name, out.Refuse))
			return all
		}
		all.Context = joinText(all.Context, r.scrub(out.Context))
		if out.Arguments != nil && in.Event == "toolcall" {
			in.Arguments, all.Arguments = out.Arguments, out.Arguments
		}
		if out.Content != nil && in.Event == "toolresult" {
			in.Content, all.Content = *out.Content, out.Content
		}
	}
	return all
}

func runHook(ctx context.Context, h Hook, in HookInput) (out HookOutput, err error) {
	defer recoverInto(&err)
	out, err = h.Run(ctx, in)
	if err == nil && out.Arguments != nil && !isObject(out.Arguments) {
		err = errors.New("its arguments are not a JSON object")
	}
	return out, err
}

func (r *Registry) hooksFor(in HookInput) []Hook {
	var found []Hook
	for _, h := range r.Hooks() {
		if h.Event != in.Event {
			continue
		}
		// A pattern that is malformed matches, so that a typo cannot switch a guard off.
		if ok, err := path.Match(h.Match, in.Tool); ok || err != nil || h.Match == "" || in.Tool == "" {
			found = append(found, h)
		}
	}
	return found
}

func joinText(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return strings.TrimRight(a, "\n") + "\n\n" + b
}
