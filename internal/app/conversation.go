package app

import (
	"context"
	"errors"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/builtin/plan"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator"
)

// Connect opens the model, unless the session has one, and the conversation that
// the options name. Its error wraps provider.ErrNoModel if none is configured,
// unless the workspace has accepted routines: then only a request to the model fails.
func (s *Session) Connect(ctx context.Context) error {
	return s.connect(ctx, func() bool { return s.trust.Trusted() && len(s.trust.Approvals(routineKind)) > 0 })
}

func (s *Session) connect(ctx context.Context, canDoWithout func() bool) error {
	if err := s.needModel(ctx); err != nil {
		if !canDoWithout() {
			return err
		}
		s.mu.Lock()
		s.firstProvider = noModel{err}
		s.mu.Unlock()
	}
	s.StartMCP(nil)
	if s.sessionOpts.Resume == "" && !s.sessionOpts.Continue {
		return s.Clear(ctx)
	}
	return s.Resume(ctx, s.sessionOpts.Resume)
}

// Conversation returns the current conversation, or nil before [Session.Connect].
func (s *Session) Conversation() *orchestrator.Conversation { return s.conversation.Load() }

// Clear starts a new conversation.
func (s *Session) Clear(ctx context.Context) error { return s.switchTo(ctx, "", nil) }

// Resume goes on with a stored conversation, named by its id or the start of it.
// With no id it takes the workspace's latest.
func (s *Session) Resume(ctx context.Context, id string) (err error) {
	if s.sessionOpts.History != nil {
		if err = s.switchTo(ctx, id, nil); err == nil && id != "" {
			s.restoreReads(ctx, s.store, id)
		}
		return err
	}
	saved := s.store
	if s.opts.NoSave {
		if saved, err = s.openStore(false); err != nil {
			return err
		}
		defer saved.Close()
	}
	found, err := saved.Pick(ctx, id)
	if err != nil {
		return &ConfigError{err}
	}
	if err := s.mayResume(found); err != nil {
		return &ConfigError{err}
	}
	claim := func() error { return s.store.Claim(found.ID) }
	if s.opts.NoSave {
		claim = func() error {
			msgs, err := saved.Load(ctx, found.ID)
			if err != nil {
				return err
			}
			return s.store.Append(ctx, found.ID, msgs...)
		}
	}
	if err := s.switchTo(ctx, found.ID, claim); err != nil {
		return err
	}
	s.restoreReads(ctx, saved, found.ID)
	if found.Workspace != s.dirs.Workspace {
		s.Tell("The workspace is now " + s.dirs.Workspace + ".")
	}
	return nil
}

// switchTo makes the stored conversation id, or with no id a new one, the current
// one. Claim, if not nil, runs before it is loaded. After a failure the old
// conversation is still current, and the other is free for anyone to open.
func (s *Session) switchTo(ctx context.Context, id string, claim func() error) (err error) {
	old := s.ID()
	if id != "" && id != old {
		if err := s.sessions.enter(id, caller{session: s}); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				s.leave(id)
			}
		}()
	}
	if claim != nil {
		if err := claim(); err != nil {
			return err
		}
	}
	c, err := s.newConversation(ctx, id)
	if err != nil {
		return err
	}
	if id == "" && s.isGuest() {
		if err := s.store.SetPrincipal(ctx, c.ID(), s.Principal()); err != nil {
			return err
		}
	}
	if err := s.sessions.enter(c.ID(), caller{session: s}); err != nil {
		return err
	}
	s.mu.Lock()
	s.conversation.Store(c)
	s.toldMode, s.news = "", nil
	s.mu.Unlock()
	if old != "" && old != c.ID() {
		s.leave(old)
	}
	if id != "" {
		s.toolNews.Resumed(c.System().Tools)
	}
	return nil
}

// newConversation ties the session's bookkeeping to the conversation itself, so
// that it also holds when an embedder calls the conversation's methods.
func (s *Session) newConversation(ctx context.Context, id string) (c *orchestrator.Conversation, err error) {
	opts := s.loopOptions()
	opts.ID, opts.Store, opts.Opening, opts.Classify, opts.News = id, s.store, s.opening, s.classify, s.gatherNews
	opts.Guide, opts.Shortcut = s.guide, s.shortcut
	opts.Emit = func(e event.Event) { s.observe(c.ID(), e) }
	opts.BeginTurn = func(ctx context.Context, prompt llm.Message) func() { return s.beginTurn(ctx, c.ID(), prompt) }
	opts.Rewound = func(ctx context.Context, turns int) {
		s.turn.Store(nil) // or its call could still be kept as "last"
		s.rewound(ctx, c.ID(), turns)
	}
	if s.sessionOpts.History != nil {
		opts.Store = s.sessionOpts.History
	}
	return orchestrator.New(ctx, opts)
}

// loopOptions are what a conversation and its delegates have in common.
func (s *Session) loopOptions() orchestrator.Options {
	return orchestrator.Options{
		Principal: s.Principal(), Provider: s.provider(), Tools: s.registry, Budget: s.budget, Scrub: s.Scrub, Settled: s.scrubber.Settled,
		MaxSteps: s.config().MaxSteps, Effort: s.Effort(),
	}
}

// leave drops what the workspace holds for a conversation or a delegate: its
// reads, its jobs and its lock.
func (w *Workspace) leave(id string) {
	w.files.Forget(id)
	w.activity.take(id)
	w.shell.End(id)
	w.store.Release(id)
	w.sessions.exit(id)
}

// Run answers one prompt in the current conversation; see [orchestrator.Conversation.Run].
func (s *Session) Run(ctx context.Context, prompt llm.Message) (event.Event, error) {
	c := s.Conversation()
	if c == nil {
		return event.Event{Type: event.Done, Reason: "error"}, errors.New("no model is connected")
	}
	return c.Run(ctx, prompt)
}

// beginTurn prepares a turn so that it can be undone and rewound, and returns what ends it.
func (s *Session) beginTurn(ctx context.Context, conversation string, input llm.Message) (end func()) {
	s.refresh()
	s.confirmUnpriced(ctx)
	s.needMCP(ctx)
	s.tellUndone(ctx, conversation)
	s.noteStartingCommit(ctx)
	if s.Planning() {
		s.Tell(prompt("planning"))
	}
	s.followTurn(conversation, input)
	s.turnStarted.Store(time.Now().UnixMicro())
	s.undo.Begin(s.label(input.Text))
	endOverrides := s.applyOverrides(input.Text)
	return func() {
		endOverrides()
		s.endUndoable()
		s.saveReads(ctx, conversation)
		s.saveStartingCommit(ctx)
	}
}

// Usage sums the requests of the current conversation.
func (s *Session) Usage(ctx context.Context) (store.Totals, error) {
	return s.store.ConversationUsage(ctx, s.ID())
}

// Plan returns the current conversation's checklist.
func (s *Session) Plan(ctx context.Context) ([]event.Step, error) {
	return plan.Load(ctx, s.store, s.ID())
}
