package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mentask-go/mentask/internal/builtin/delegate"
	"github.com/mentask-go/mentask/internal/builtin/jsonanswer"
	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator"
	"github.com/mentask-go/mentask/trust"
)

// runDelegate runs a sub-agent in the session of its caller, whose mode and
// budget it shares, and whose model unless it names its own.
func (w *Workspace) runDelegate(ctx context.Context, job delegate.Job) (string, error) {
	from, err := w.sessions.find(job.Caller)
	if err != nil {
		return "", err
	}
	if from.delegate {
		return "", errors.New("a sub-agent cannot delegate: do the task yourself")
	}
	s := from.session
	if err := s.needModel(ctx); err != nil { // the user may call the tool outside a conversation
		return "", err
	}
	opts := s.loopOptions()
	if opts.MaxSteps == 0 || opts.MaxSteps > limits.DelegateSteps {
		opts.MaxSteps = limits.DelegateSteps
	}
	opts.ID, opts.ReadOnly, opts.Delegated, opts.Emit = job.ID, job.ReadOnly, true, job.Emit
	opts.Opening = func(ctx context.Context, id string) llm.Message {
		mode := s.Mode()
		if job.ReadOnly {
			mode = trust.ReadOnly
		}
		m := s.systemMessage(ctx, id, job.Instructions, mode, job.Declares)
		m.Note = s.project.Snapshot(ctx, time.Now()) + "\n" + m.Note
		return m
	}
	if model := s.modelFor(ctx, job.Model, job.Origin); model != nil {
		opts.Provider = model
	}
	var c *orchestrator.Conversation
	opts.News = func(context.Context, string) string { return s.nestedNews(c) }
	c, err = orchestrator.New(ctx, opts)
	if err != nil {
		return "", fmt.Errorf("start the sub-agent: %w", err)
	}
	if err := w.sessions.enter(job.ID, caller{session: s, delegate: true, conversation: c, allows: job.Allows}); err != nil {
		return "", err
	}
	defer w.leave(job.ID)
	done, err := c.Run(ctx, llm.Message{Text: job.Task})
	if err == nil && job.Check != nil {
		if fault := job.Check(done.Text); fault != nil {
			done, err = c.Run(ctx, llm.Message{Text: jsonanswer.Retry(fault)})
		}
	}
	return done.Text, err
}

func (w *Workspace) customAgent(name string) (delegate.Custom, bool) {
	d, ok := project.Find(w.project.Agents(), name)
	if !ok {
		return delegate.Custom{}, false
	}
	return delegate.Custom{
		Prompt: w.project.AgentPrompt(d), Model: d.Model, Origin: w.dirs.Show(d.Path()), Listed: d.Tools != nil,
		Allows: func(tool string) bool {
			return !matchesAny(d.Deny, tool) && (d.Tools == nil || tool == "find_tools" || tool == "call_tool" || matchesAny(d.Tools, tool))
		},
	}, true
}
