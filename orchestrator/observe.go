package orchestrator

import (
	"context"
	"errors"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator/internal/stall"
	"github.com/mentask-go/mentask/tools"
)

// observe decides from one step whether the turn is done, and what the model
// must be told if it is not.
func (t *turn) observe(ctx context.Context, reply llm.Reply, results []tools.Result) (done bool, err error) {
	if t.unfinished = reply.Truncated && len(results) == 0; t.unfinished {
		if t.continuations++; t.continuations > limits.Continuations {
			return false, errors.New("the model's replies keep hitting its output limit; ask for less at a time")
		}
		t.addNote(prompt("continue"))
		return false, nil
	}

	finding := t.stalls.Step(reply.Message, results)
	switch {
	case finding.Stop:
		t.notice("stall", "%s", finding.What)
		return false, &stopError{"stalled", "stopped because the model makes no progress; give it a hint and continue"}
	case finding.What != "":
		t.notice("stall", "%s", finding.What)
		t.addNote(finding.What + " " + prompt("stall_"+string(finding.Kind)))
	}
	if _, hasShell := t.opts.Tools.Lookup(stall.ShellTool); finding.Fallback && hasShell {
		t.notice("fallback", "file tools failed %d times running; suggesting %s", limits.FileFailures, stall.ShellTool)
		t.addNote(prompt("fallback"))
	}

	answered := len(results) == 0
	if t.isFinal(reply.Message.Calls, results) {
		if err := t.finishWith(ctx, results[len(results)-1]); err != nil {
			return false, err
		}
		answered = true
	}
	steered, err := t.steer(ctx)
	if err != nil {
		return false, err
	}
	if answered && finding.What == "" && !steered && !t.followup(ctx) {
		if stall.Unverified(t.log.messages) {
			t.notice("unverified", "the answer says that tests pass, but no command has succeeded since the last edit")
		}
		return true, ctx.Err()
	}
	t.gatherNews(ctx)
	return false, nil
}

// followup reports whether a hook asks for another step.
func (t *turn) followup(ctx context.Context) bool {
	if t.opts.Delegated {
		return false
	}
	out := t.hooks(ctx, tools.HookInput{Event: "followup", Prompt: t.prompt, Content: t.answer})
	text := join(out.Context, out.Refuse)
	if text == "" {
		return false
	}
	if t.followups++; t.followups > limits.Followups {
		t.notice("hook", "a followup hook still asks for more after %d extra steps: %s", limits.Followups, text)
		return false
	}
	t.notice("hook", "a followup hook asks for another step: %s", text)
	t.addNote(text)
	return true
}
