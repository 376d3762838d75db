package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator/internal/stall"
)

var errLooping = errors.New("the reply repeats itself")

// think gets the next reply and records it. A reply that looped is dropped, and
// comes back empty.
func (t *turn) think(ctx context.Context) (llm.Reply, error) {
	if err := t.recordNotes(ctx); err != nil {
		return llm.Reply{}, err
	}
	reply, err := t.request(ctx)
	msg := reply.Message
	switch {
	case errors.Is(err, errLooping):
		t.stalls.Looped()
		return llm.Reply{}, nil
	case err != nil && ctx.Err() != nil && msg.Text != "":
		// The user read this much, and may well answer it.
		t.answer = t.scrub(msg.Text)
		msg.Note = prompt("interrupted_reply")
		return reply, errors.Join(err, t.record(ctx, msg))
	case err != nil:
		return reply, err
	}

	if !t.unfinished {
		t.answer = ""
	}
	t.answer += t.scrub(msg.Text)
	if !reply.Truncated {
		t.continuations = 0
	}
	if strings.TrimSpace(msg.Text) == "" && len(msg.Calls) == 0 {
		if !reply.Truncated || strings.TrimSpace(msg.Reasoning) == "" && len(msg.Replay) == 0 {
			return reply, nil // services reject an empty message in the history
		}
		_, window := t.Context()
		msg = reasoningAsText(msg, window)
	}
	err = t.record(ctx, msg)
	t.calibrate(reply.Usage)
	return reply, err
}

// request asks the model. If the history itself is rejected, it repairs that and
// asks again.
func (t *turn) request(ctx context.Context) (llm.Reply, error) {
	overflows, stripped := 0, false
	for {
		if err := t.ensureRoom(ctx); err != nil {
			return llm.Reply{}, err
		}
		req := llm.Request{System: t.log.system.Text, Tools: t.log.system.Tools, Messages: slices.Clip(t.log.messages)}
		reply, err := t.retrying(ctx, req, t.streamed)
		failure, ok := errors.AsType[*llm.Error](err)
		switch {
		case !ok || ctx.Err() != nil:
			return reply, err
		case failure.TooLarge:
			if err := t.dropOldestImages(ctx, err); err != nil {
				return reply, err
			}
		case failure.Overflow && overflows < limits.HandoffFailures:
			overflows++
			t.learnWindow(failure.Window)
		case failure.Overflow:
			return reply, fmt.Errorf("%w; %s", err, t.describeUsage())
		case failure.BadBlock && !stripped:
			stripped = true
			t.notice("retry", "%v; trying again without earlier reasoning and images", err)
			if err := t.restart(ctx, t.log.system, withoutReasoningAndImages(t.log.messages)); err != nil {
				return reply, err
			}
		default:
			return reply, err
		}
	}
}

// attempt is one try at a request.
type attempt func(context.Context, llm.Provider, llm.Request) (llm.Reply, error)

// retrying repeats an attempt while its failure is temporary. Every request of a
// conversation goes through here, so each is checked against the budget and counted.
func (c *Conversation) retrying(ctx context.Context, req llm.Request, try attempt) (llm.Reply, error) {
	for n := 1; ; n++ {
		if err := ctx.Err(); err != nil {
			return llm.Reply{}, err
		}
		if c.opts.Budget != nil {
			if err := c.opts.Budget(); err != nil {
				return llm.Reply{}, &stopError{"max_cost", err.Error()}
			}
		}
		var provider llm.Provider
		provider, req.Effort = c.model()
		reply, err := try(ctx, provider, req)
		reply.Message.Role, reply.Message.Model = llm.Assistant, provider.Model().ID
		if usage := reply.Usage; err == nil || usage != (llm.Usage{}) {
			c.emit(event.Event{Type: event.Usage, Model: reply.Message.Model, Usage: &usage})
		}

		failure, ok := errors.AsType[*llm.Error](err)
		switch {
		case !ok || !failure.Retry || ctx.Err() != nil:
			return reply, err
		case n == limits.Attempts:
			return reply, fmt.Errorf("gave up after %d attempts: %w", n, err)
		case failure.RetryAfter > limits.RetryAfter:
			return reply, fmt.Errorf("%w; the server asks to wait %s", err, failure.RetryAfter.Round(time.Second))
		}
		delay := limits.RetryDelay << (n - 1)
		delay = max(delay+rand.N(delay/4), failure.RetryAfter)
		c.notice("retry", "%v; attempt %d of %d in %s", err, n+1, limits.Attempts, delay.Round(100*time.Millisecond))
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}

// streamed is the attempt whose fragments the user sees. When it is
// interrupted, the reply holds the text so far.
func (t *turn) streamed(ctx context.Context, provider llm.Provider, req llm.Request) (llm.Reply, error) {
	streamCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var text, reasoning stall.Stream
	arguments := stall.Stream{Shortest: limits.ArgumentLoopBytes}
	shownText, shownReasoning := &fragmentEmitter{turn: t, kind: event.Text}, &fragmentEmitter{turn: t, kind: event.Reasoning}
	pass := func(shown *fragmentEmitter, fragment string, s *stall.Stream) {
		if fragment == "" || streamCtx.Err() != nil {
			return
		}
		shown.add(fragment)
		if s.Loops(fragment) {
			cancel(errLooping)
		}
	}
	reply, err := provider.Stream(streamCtx, req, func(d llm.Delta) {
		pass(shownReasoning, d.Reasoning, &reasoning)
		if d.Text != "" && text.String() == "" {
			shownReasoning.flush()
		}
		pass(shownText, d.Text, &text)
		if arguments.Loops(d.Arguments) {
			cancel(errLooping)
		}
	})
	if err == nil { // after a failure, the held text may be the start of a secret
		shownReasoning.flush()
		shownText.flush()
	}
	if errors.Is(context.Cause(streamCtx), errLooping) {
		err = errLooping
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		reply.Message = llm.Message{Text: strings.TrimSpace(text.String())}
	default:
		reply.Message = llm.Message{}
		if text.String() != "" || reasoning.String() != "" {
			t.emit(event.Event{Type: event.Discard})
		}
	}
	return reply, err
}
