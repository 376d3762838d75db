package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator/internal/stall"
)

// turn is the state of one prompt being answered.
type turn struct {
	*Conversation
	stalls stall.Detector
	prompt string
	// shortcut has a name if a call answers the prompt in the model's place.
	shortcut shortcut
	// notes are told to the model before the next request.
	notes string
	// contributed is what the contribute hooks said last.
	contributed string
	// answer is the last reply; unfinished is set while it is being continued.
	answer     string
	unfinished bool

	followups, continuations int
	warnedFull               bool
}

// stopError ends a turn for a reason that is no failure.
type stopError struct{ reason, why string }

func (s *stopError) Error() string { return s.why }

// Run answers one prompt and returns the [event.Done] event that it emitted
// last. The error is nil only when the turn completed. After an interrupt, a
// limit or a failure, the conversation can go on.
func (c *Conversation) Run(ctx context.Context, prompt llm.Message) (event.Event, error) {
	if !c.busy.CompareAndSwap(false, true) {
		return event.Event{Type: event.Done, Reason: "error"}, errBusy
	}
	defer c.busy.Store(false)

	if c.opts.BeginTurn != nil {
		defer c.opts.BeginTurn(ctx, prompt)()
	}
	c.failedSummaries = 0
	t := &turn{Conversation: c}
	err := t.begin(ctx, prompt)
	answered := false
	if err == nil && t.shortcut.Name != "" {
		answered, err = t.takeShortcut(ctx)
	}
	if err == nil && !answered {
		err = t.loop(ctx)
	}
	return t.end(ctx, err)
}

func (t *turn) loop(ctx context.Context) error {
	for range t.opts.MaxSteps {
		reply, err := t.think(ctx)
		if err != nil {
			return err
		}
		results, err := t.act(ctx, reply.Message.Calls)
		if err != nil {
			return err
		}
		if done, err := t.observe(ctx, reply, results); done || err != nil {
			return err
		}
	}
	// News is handed over once, so the next turn must find it in the history.
	if err := t.recordNotes(ctx); err != nil {
		return err
	}
	return &stopError{"max_steps", fmt.Sprintf("stopped at the limit of %d steps; continue the conversation, or raise --max-steps", t.opts.MaxSteps)}
}

func (t *turn) end(ctx context.Context, err error) (event.Event, error) {
	done := event.Event{Type: event.Done, Reason: "completed", Text: t.answer, Session: t.id, Principal: t.opts.Principal}
	stopped, isStop := errors.AsType[*stopError](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		done.Reason, err = "interrupted", context.Cause(ctx)
	case isStop:
		done.Reason = stopped.reason
		t.notice("limit", "%s", stopped.why)
	default:
		done.Reason = "error"
		t.notice("error", "%v", err)
	}
	t.emit(done)
	return done, err
}
