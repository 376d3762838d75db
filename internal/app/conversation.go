package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/builtin/delegate"
	"github.com/mentask-go/mentask/internal/builtin/plan"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator"
)

// Connect opens the model, unless [Agent.SetModel] has, and the conversation that
// the options name. Its error wraps provider.ErrNoModel if none is configured.
func (a *Agent) Connect(ctx context.Context) error {
	if a.opts.Provider != nil {
		a.mu.Lock()
		a.provider = a.opts.Provider
		a.mu.Unlock()
	} else if a.currentProvider() == nil {
		if err := a.SetModel(ctx, ""); err != nil {
			return err
		}
	}
	a.StartMCP(nil)
	if a.opts.Resume == "" && !a.opts.Continue {
		return a.Clear(ctx)
	}
	return a.Resume(ctx, a.opts.Resume)
}

// Conversation returns the current conversation, or nil before [Agent.Connect].
// Use it to steer, queue and look; run turns with [Agent.Run].
func (a *Agent) Conversation() *orchestrator.Conversation {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.conversation
}

// Clear starts a new conversation.
func (a *Agent) Clear(ctx context.Context) error { return a.switchTo(ctx, "") }

// Resume goes on with a stored conversation, named by its id or the start of it.
// With no id it takes the workspace's latest.
func (a *Agent) Resume(ctx context.Context, id string) (err error) {
	if a.opts.History != nil {
		if err = a.switchTo(ctx, id); err == nil && id != "" {
			a.recallReads(ctx, a.Store, id)
		}
		return err
	}
	saved := a.Store
	if a.opts.NoSave {
		if saved, err = a.openStore(false); err != nil {
			return err
		}
		defer saved.Close()
	}
	found, err := saved.Pick(ctx, id)
	if err != nil {
		return &ConfigError{err}
	}
	if a.opts.NoSave {
		var msgs []llm.Message
		if msgs, err = saved.Load(ctx, found.ID); err == nil {
			err = a.Store.Append(ctx, found.ID, msgs...)
		}
	} else {
		err = a.Store.Claim(found.ID)
	}
	if err != nil {
		return err
	}
	if err := a.switchTo(ctx, found.ID); err != nil {
		return err
	}
	a.recallReads(ctx, saved, found.ID)
	if found.Workspace != a.Dirs.Workspace {
		a.Tell("The workspace is now " + a.Dirs.Workspace + ".")
	}
	return nil
}

func (a *Agent) switchTo(ctx context.Context, id string) error {
	var c *orchestrator.Conversation
	opts := a.loopOptions()
	opts.ID, opts.Store, opts.Opening, opts.Classify, opts.News = id, a.Store, a.opening, a.classify, a.gatherNews
	opts.Emit = func(e event.Event) { a.observe(c.ID(), e) }
	if a.opts.History != nil {
		opts.Store = a.opts.History
	}
	c, err := orchestrator.New(ctx, opts)
	if err != nil {
		return err
	}
	a.mu.Lock()
	old := a.conversation
	a.conversation, a.toldMode, a.news = c, "", nil
	a.mu.Unlock()
	if old != nil && old.ID() != c.ID() {
		a.forget(old.ID())
		a.Store.Release(old.ID())
	}
	if id != "" {
		a.toolbox.Resumed(c.System().Tools)
	}
	return nil
}

// loopOptions are what a conversation and its delegates have in common.
func (a *Agent) loopOptions() orchestrator.Options {
	return orchestrator.Options{
		Provider: a.currentProvider(), Tools: a.Registry, Budget: a.budget, Scrub: a.Scrubber.Scrub,
		MaxSteps: a.Config().MaxSteps, Effort: a.Effort(),
	}
}

func (a *Agent) forget(conversation string) {
	a.files.Forget(conversation)
	a.shell.End(conversation)
}

// Run answers one prompt in the current conversation; see [orchestrator.Conversation.Run].
func (a *Agent) Run(ctx context.Context, prompt llm.Message) (done event.Event, err error) {
	c := a.Conversation()
	if c == nil {
		return event.Event{Type: event.Done, Reason: "error"}, errors.New("no model is connected")
	}
	a.refresh()
	a.needMCP(ctx)
	a.runTurn(ctx, c.ID(), prompt.Text, func() { done, err = c.Run(ctx, prompt) })
	return done, err
}

// Plan returns the current conversation's checklist.
func (a *Agent) Plan(ctx context.Context) ([]event.Step, error) {
	return plan.Load(ctx, a.Store, a.Conversation().ID())
}

func (a *Agent) runDelegate(ctx context.Context, job delegate.Job) (string, error) {
	if a.currentProvider() == nil { // the user called the tool, outside a conversation
		if err := a.SetModel(ctx, ""); err != nil {
			return "", err
		}
	}
	opts := a.loopOptions()
	if opts.MaxSteps == 0 || opts.MaxSteps > limits.DelegateSteps {
		opts.MaxSteps = limits.DelegateSteps
	}
	opts.ID, opts.ReadOnly, opts.Delegated, opts.Emit = job.ID, job.ReadOnly, true, job.Emit
	opts.Opening = func(ctx context.Context, id string) llm.Message {
		return a.context(ctx, id, job.Instructions, job.Declares)
	}
	c, err := orchestrator.New(ctx, opts)
	if err != nil {
		return "", fmt.Errorf("start the sub-agent: %w", err)
	}
	defer a.forget(c.ID())
	done, err := c.Run(ctx, llm.Message{Text: job.Task})
	return done.Text, err
}
