package tools

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/trust"
)

// Call is one use of a tool.
type Call struct {
	// ID is made up if it is empty.
	ID        string
	Name      string
	Arguments json.RawMessage
	// Session is the conversation, or the delegate, that makes the call.
	Session string
	// Principal is whom that conversation works for.
	Principal string
	// ByUser is set when the user typed the call, which counts as their approval.
	ByUser bool
	// ReadOnly holds the call, and all calls inside it, to reading.
	ReadOnly bool
	// Emit receives the call's events, possibly from several goroutines.
	// Inside a tool it is never nil.
	Emit func(event.Event)
	// Access is what the gate judged and Grant its terms. The registry sets
	// both before the tool runs.
	Access trust.Access
	Grant  trust.Grant

	registry *Registry
	depth    int
}

// Invoke calls another tool from inside this call. Hooks and the gate see it like
// any other call.
func (c *Call) Invoke(ctx context.Context, name string, args json.RawMessage) Result {
	if c.depth >= limits.CallDepth {
		return failure(fmt.Errorf("%s was not called: tools may call tools only %d levels deep", name, limits.CallDepth))
	}
	return c.registry.Call(ctx, Call{
		Name: name, Arguments: args, Session: c.Session, Principal: c.Principal, ByUser: c.ByUser, ReadOnly: c.ReadOnly,
		Emit: c.EmitInside, depth: c.depth + 1,
	})
}

// EmitInside reports an event as having happened inside this call.
func (c *Call) EmitInside(e event.Event) {
	if e.Parent == "" {
		e.Parent = c.ID
	}
	c.Emit(e)
}

// Call runs a tool. It normalizes the arguments, emits the call, runs the hooks,
// checks the schema, asks the gate, runs the tool, and scrubs and caps the result.
// Whatever goes wrong comes back as a result for the model to read.
func (r *Registry) Call(ctx context.Context, call Call) Result {
	call.registry, call.Emit = r, r.scrubbing(call.Emit)
	if call.ID == "" {
		call.ID = "call_" + rand.Text()[:12]
	}
	start := time.Now()
	err := r.normalize(&call)
	call.Emit(r.describe(call))

	res := failure(err)
	if err == nil {
		res = r.answer(ctx, &call)
	}
	res.Content, res.Diff = capText(r.scrub(res.Content), limits.ResultBytes), r.scrub(res.Diff)
	res.Note = capText(r.scrub(res.Note), limits.ResultBytes)

	call.Emit(event.Event{
		Type: event.ToolResult, ID: call.ID, Name: call.Name, Content: res.Content, IsError: res.IsError, Refused: res.Refused,
		Diff: res.Diff, Millis: float64(time.Since(start).Microseconds()) / 1000,
	})
	return res
}

func (r *Registry) answer(ctx context.Context, call *Call) Result {
	if err := r.runBeforeLookup(call.Name); err != nil {
		return failure(err)
	}
	tool := r.entry(call.Name)
	if tool == nil {
		return failure(r.unknownTool(call.Name))
	}
	// Hooks must see the arguments that will run, so the repairs come first.
	call.Arguments = tool.validator().repair(call.Arguments)
	before := r.RunHooks(ctx, call.hookInput("toolcall", Result{}), call.Emit)
	if before.Refuse != "" {
		return refusal(before.Refuse)
	}
	if before.Arguments != nil {
		call.Arguments = before.Arguments
	}
	if err := tool.validator().check(call.Name, call.Arguments); err != nil {
		return failure(err)
	}
	res, done := r.checkAndRun(ctx, tool.Tool, call)
	if done != nil {
		defer done() // what a toolresult hook changes, as a formatter does, is part of the call
	}
	if res.Refused {
		return res
	}

	res.Content = r.scrub(res.Content)
	input := call.hookInput("toolresult", res)
	// The model gets a short diff only if no toolresult hook runs: a hook may be there
	// to keep text from the model, and hooks do not see the diff.
	if res.Note != "" && len(res.Diff) <= limits.PluginDiffShown && len(r.hooksFor(input)) == 0 {
		res.Note = strings.TrimSuffix(res.Note+"\n"+res.Diff, "\n")
	}
	after := r.RunHooks(ctx, input, call.Emit)
	switch {
	case after.Refuse != "":
		res = Result{Content: "the call ran, but its result was " + after.Refuse, IsError: true, Changed: res.Changed}
	case after.Content != nil:
		res.Content = *after.Content
	}
	res.Content = joinText(res.Content, joinText(before.Context, after.Context))
	return res
}

func (r *Registry) checkAndRun(ctx context.Context, tool Tool, call *Call) (res Result, done func()) {
	access, err := accessOf(ctx, tool, call)
	if err != nil {
		return failure(err), nil
	}
	call.Access = access
	if r.opts.Gate == nil {
		return refusal("refused: the registry has no gate"), nil
	}
	request := trust.Request{
		Tool: call.Name, CallID: call.ID, Session: call.Session, Principal: call.Principal,
		Access: access, ByUser: call.ByUser, Inner: call.depth > 0, ReadOnly: call.ReadOnly,
	}
	if call.Grant, err = r.opts.Gate(ctx, request); err != nil {
		return refusal(err.Error()), nil
	}
	if ctx.Err() != nil {
		return failure(errors.New("interrupted before it ran")), nil
	}
	changes := !call.Grant.ReadOnly
	if changes && r.opts.BeforeChange != nil {
		if done, err = r.opts.BeforeChange(ctx, request); err != nil {
			return failure(err), nil
		}
	}
	res, err = run(ctx, tool, call)
	if err != nil {
		res.Content, res.IsError = joinText(res.Content, err.Error()), true
	}
	res.Refused, res.Changed = false, changes
	return res, done
}

func accessOf(ctx context.Context, tool Tool, call *Call) (access trust.Access, err error) {
	defer recoverInto(&err)
	if tool.Access == nil {
		return trust.Access{Risky: "the tool does not say what it touches"}, nil
	}
	return tool.Access(ctx, call)
}

func run(ctx context.Context, tool Tool, call *Call) (res Result, err error) {
	defer recoverInto(&err)
	return tool.Run(ctx, call)
}

func (c *Call) hookInput(name string, res Result) HookInput {
	return HookInput{
		Event: name, Session: c.Session, Tool: c.Name, Arguments: c.Arguments, Content: res.Content, IsError: res.IsError,
		Principal: c.Principal, ReadOnly: c.ReadOnly, parent: Call{ID: c.ID, depth: c.depth},
	}
}

// scrubbing returns an emit that first removes secrets from the text, plan and
// arguments of each event.
func (r *Registry) scrubbing(emit func(event.Event)) func(event.Event) {
	return func(e event.Event) {
		if emit != nil {
			e.Text, e.Plan = r.scrub(e.Text), slices.Clone(e.Plan)
			for i, step := range e.Plan {
				e.Plan[i].Text = r.scrub(step.Text)
			}
			if args := r.scrub(string(e.Arguments)); args != string(e.Arguments) {
				e.Arguments, _ = asObject(json.RawMessage(args)) // empty if scrubbing broke the JSON
			}
			emit(e)
		}
	}
}

func recoverInto(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v", p)
	}
}

func failure(err error) Result {
	if err == nil {
		return Result{}
	}
	return Result{Content: err.Error(), IsError: true}
}

func refusal(why string) Result { return Result{Content: why, IsError: true, Refused: true} }

// capText keeps the head and the tail of text, as valid UTF-8, within limit bytes.
func capText(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= limit {
		return text
	}
	const room = 100 // for the marker
	head, tail := (limit-room)*3/4, (limit-room)/4
	marker := fmt.Sprintf("\n[… %d bytes left out; ask for less at a time …]\n", len(text)-head-tail)
	return strings.ToValidUTF8(text[:head], "") + marker + strings.ToValidUTF8(text[len(text)-tail:], "")
}
