package orchestrator

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// shortcut is a call that answers a prompt in the model's place.
type shortcut struct {
	llm.Call
	// handOver lets the model go on if the call fails.
	handOver bool
}

// takeShortcut makes the call, and reports whether that ended the turn.
func (t *turn) takeShortcut(ctx context.Context) (done bool, err error) {
	name := t.shortcut.Name
	args, err := json.Marshal(struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}{name, t.shortcut.Arguments})
	if err != nil {
		return false, err
	}
	// It goes through call_tool, since services reject a call of a tool that is not
	// declared.
	call := llm.Call{ID: "call_" + rand.Text()[:12], Name: "call_tool", Arguments: args}
	result := t.call(ctx, call, t.emit)
	if result.IsError && t.shortcut.handOver && ctx.Err() == nil {
		// The failure goes in a note. Services that sign their replies reject an
		// unsigned call in an unfinished turn.
		quoted, _ := json.Marshal(withNote(result)) // a string always encodes, with any tag escaped
		t.notice("routine", "%s failed, so the model takes over: %.400s", name, withoutAdvice(result.Content))
		t.addNote(fmt.Sprintf(prompt("routine_failed"), args, quoted))
		return false, nil
	}
	// It is stored as if the model had made it, so that the conversation can go on from it.
	if err := t.record(ctx, llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}}, resultMessage(call, result), resultIsReply()); err != nil {
		return false, err
	}
	if result.IsError {
		return false, fmt.Errorf("%s failed: %.400s", name, withoutAdvice(result.Content))
	}
	if t.answer = result.Content; t.shortcut.handOver {
		t.notice("routine", "%s answered, with no model", name)
	}
	return true, nil
}

// withoutAdvice leaves out the end of a plugin's error, which tells a model how to mend it.
func withoutAdvice(failure string) string {
	failure, _, _ = strings.Cut(failure, "\nIf the tool is at fault")
	return failure
}

// isFinal reports whether a step's last result is the reply: the call is of a
// plugin, the model marked it as final, and every call of the step succeeded.
func (t *turn) isFinal(calls []llm.Call, results []tools.Result) bool {
	if len(calls) == 0 || calls[len(calls)-1].Name != "call_tool" || slices.ContainsFunc(results, func(r tools.Result) bool { return r.IsError }) {
		return false
	}
	var args struct {
		Name  string
		Final bool
	}
	_ = json.Unmarshal(calls[len(calls)-1].Arguments, &args) // a "final" that is not a boolean counts as false
	tool, _ := t.opts.Tools.Lookup(args.Name)
	return args.Final && tool.Layer == tools.Forged
}

// finishWith shows a result as the model's reply, which saves the request that would
// only repeat it. The history holds the result already.
func (t *turn) finishWith(ctx context.Context, result tools.Result) error {
	t.answer = result.Content
	t.emit(event.Event{Type: event.Text, Text: t.answer})
	return t.record(ctx, resultIsReply())
}

// resultIsReply is the assistant message that services require after a result.
func resultIsReply() llm.Message {
	return llm.Message{Role: llm.Assistant, Note: prompt("result_is_reply")}
}
