package orchestrator_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// step is a model's answer to one request.
type step func(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error)

func say(text string) step {
	return func(_ context.Context, _ llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
		delta(llm.Delta{Text: text})
		return llm.Reply{Message: llm.Message{Text: text}}, nil
	}
}

// call takes pairs of a tool's name and its arguments.
func call(pairs ...string) step {
	return func(_ context.Context, req llm.Request, _ func(llm.Delta)) (llm.Reply, error) {
		var m llm.Message
		for pair := range slices.Chunk(pairs, 2) {
			id := fmt.Sprintf("c%d_%d", len(req.Messages), len(m.Calls))
			m.Calls = append(m.Calls, llm.Call{ID: id, Name: pair[0], Arguments: json.RawMessage(pair[1])})
		}
		return llm.Reply{Message: m}, nil
	}
}

func fail(err error) step {
	return func(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) { return llm.Reply{}, err }
}

// rig is a conversation with a scripted model that checks every request.
type rig struct {
	*orchestrator.Conversation
	t        *testing.T
	opts     orchestrator.Options
	window   int
	steps    []step
	summary  step
	requests []llm.Request
	events   []event.Event

	mu     sync.Mutex
	stored []llm.Message
}

func newRig(t *testing.T, configure func(*rig), steps ...step) *rig {
	t.Helper()
	r := &rig{t: t, steps: steps, summary: say("Work was done.")}
	registry := tools.NewRegistry(tools.Options{Gate: func(_ context.Context, req trust.Request) (trust.Grant, error) {
		if slices.Contains(req.Access.Reads, "denied") {
			return trust.Grant{}, fmt.Errorf("refused by a rule")
		}
		return trust.Grant{ReadOnly: len(req.Access.Writes) == 0}, nil
	}})
	r.opts = orchestrator.Options{
		Provider: r, Tools: registry, Store: r,
		Emit:    func(e event.Event) { r.events = append(r.events, e) },
		Opening: func(context.Context, string) llm.Message { return llm.Message{Text: "system", Note: "the plan"} },
	}
	r.tool("read_file", true, func(_ context.Context, in input) (string, error) {
		if strings.HasPrefix(in.Path, "missing") {
			return "", fmt.Errorf("no such file")
		}
		return in.Path + strings.Repeat("x", in.Size), nil
	})
	r.tool("edit_file", false, func(context.Context, input) (string, error) { return "edited", nil })
	r.tool("run_shell_command", false, func(_ context.Context, in input) (string, error) {
		if strings.HasPrefix(in.Path, "failing") {
			return "", fmt.Errorf("FAIL")
		}
		if n := len(r.requests); in.Path == "noisy" {
			return fmt.Sprintf("ok\tpkg\t0.%ds\n[… 900 bytes left out; the whole output is in %[1]d.txt …]\n[it left processes running, as job %[1]d]", n), nil
		}
		return "ok", nil
	})
	if configure != nil {
		configure(r)
	}
	r.open()
	return r
}

func (r *rig) open() {
	var err error
	if r.Conversation, err = orchestrator.New(r.t.Context(), r.opts); err != nil {
		r.t.Fatal(err)
	}
	r.opts.ID = r.ID()
}

type input struct {
	Path string `json:"path,omitempty"`
	Size int    `json:"size,omitempty"`
}

func (r *rig) tool(name string, reads bool, run func(context.Context, input) (string, error)) {
	tool := tools.New(name, "",
		func(_ context.Context, _ *tools.Call, in input) (trust.Access, error) {
			if reads {
				return trust.Access{Reads: []string{in.Path}}, nil
			}
			return trust.Access{Writes: []string{in.Path}}, nil
		},
		func(ctx context.Context, _ *tools.Call, in input) (tools.Result, error) {
			text, err := run(ctx, in)
			return tools.Result{Content: text}, err
		})
	tool.Parallel = reads
	r.opts.Tools.Set(name, []tools.Tool{tool}, nil)
}

func (r *rig) Model() llm.Model { return llm.Model{ID: "fake:model", Window: r.window} }

func (r *rig) Stream(ctx context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
	if size := len(flatten(req)) / 4; r.window > 0 && size > r.window {
		r.t.Errorf("a request of %d tokens exceeds the window of %d", size, r.window)
	}
	if strings.Contains(req.System, "handoff note") {
		return r.summary(ctx, req, delta)
	}
	var open []llm.Call
	for _, m := range req.Messages {
		if (m.Role == llm.Tool) != (len(open) > 0) || len(open) > 0 && open[0].ID != m.CallID {
			r.t.Errorf("calls and results are not paired at %+v", m)
		}
		if len(open) > 0 {
			open = open[1:]
		}
		open = append(open, m.Calls...)
	}
	if len(open) > 0 || len(r.steps) == 0 {
		r.t.Errorf("open calls %v, or no step left for:\n%s", open, flatten(req))
		return llm.Reply{}, fmt.Errorf("bad request")
	}
	next := r.steps[0]
	r.steps, r.requests = r.steps[1:], append(r.requests, req)
	return next(ctx, req, delta)
}

func (r *rig) Append(_ context.Context, _ string, msgs ...llm.Message) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stored = append(r.stored, msgs...)
	return nil
}

func (r *rig) Load(context.Context, string) ([]llm.Message, error) {
	for i, m := range slices.Backward(r.stored) {
		if m.Role == llm.System {
			return r.stored[i:], nil
		}
	}
	return nil, nil
}

// run answers a prompt and checks how the turn ended.
func (r *rig) run(prompt, wantReason string) event.Event {
	r.t.Helper()
	done, err := r.Run(r.t.Context(), llm.Message{Text: prompt})
	if done.Reason != wantReason || (err == nil) != (wantReason == "completed") {
		r.t.Fatalf("the turn ended as %q (%v), want %q", done.Reason, err, wantReason)
	}
	return done
}

func (r *rig) notices(kind string) (texts []string) {
	for _, e := range r.events {
		if e.Type == event.Notice && e.Kind == kind {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

func (r *rig) count(kind event.Type) (n int) {
	for _, e := range r.events {
		if e.Type == kind {
			n++
		}
	}
	return n
}

// last is the text of the latest request.
func (r *rig) last() string { return flatten(r.requests[len(r.requests)-1]) }

func flatten(req llm.Request) string {
	var b strings.Builder
	b.WriteString(req.System + "\n")
	for _, m := range req.Messages {
		fmt.Fprintf(&b, "[%s] %s %s%s\n", m.Role, m.Content(), m.Calls, m.Replay)
	}
	return b.String()
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}
