package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator/internal/handoff"
)

var errNoGain = errors.New("there is too little history to compact")

// Compact replaces older history with a summary now. Focus says what the
// summary should dwell on, and may be empty.
func (c *Conversation) Compact(ctx context.Context, focus string) error {
	if !c.busy.CompareAndSwap(false, true) {
		return errBusy
	}
	defer c.busy.Store(false)
	c.failedSummaries = 0
	return c.handOff(ctx, handoff.Job{Forced: true, Focus: focus})
}

// ensureRoom hands off when the window is nearly full, and refuses to send a
// request that cannot fit.
func (t *turn) ensureRoom(ctx context.Context) error {
	used, window := t.Context()
	if used*100 < window*limits.HandoffPercent {
		return nil
	}
	err := t.handOff(ctx, handoff.Job{})
	if err != nil && !errors.Is(err, errNoGain) {
		return err
	}
	switch used, _ = t.Context(); {
	case used > window && !t.windowGuessed():
		return fmt.Errorf("the request does not fit the context window: %s", t.describeUsage())
	case err != nil && !t.warnedFull:
		t.warnedFull = true
		t.notice("handoff", "the context is nearly full and a summary would not help: %s", t.describeUsage())
	case err == nil:
		t.contributed = ""
	}
	return nil
}

func (c *Conversation) handOff(ctx context.Context, job handoff.Job) error {
	used, window := c.Context()
	if !c.log.opened() {
		return errNoGain
	}
	// The handoff works in estimated tokens, so the window shrinks by as much as the
	// provider counts more.
	job.Window = window * c.log.estimate / max(used, 1)
	// Options.Opening makes its caller forget the old context, so it is called only
	// once a handoff is certain. Until then, the new opening is taken to be as large
	// as the last.
	job.Fixed, job.Messages = handoff.Tokens(c.log.system)+c.noteTokens, c.log.messages
	job.Ask = func(ctx context.Context, req llm.Request) (string, error) {
		if c.failedSummaries >= limits.HandoffFailures {
			return "", errors.New("it was not tried again after earlier failures")
		}
		reply, err := c.retrying(ctx, req, func(ctx context.Context, p llm.Provider, req llm.Request) (llm.Reply, error) {
			return p.Stream(ctx, req, func(llm.Delta) {})
		})
		if c.failedSummaries++; err == nil && strings.TrimSpace(reply.Message.Text) != "" {
			c.failedSummaries = 0
		}
		return reply.Message.Text, err
	}
	res, ok := handoff.Run(ctx, job)
	if err := ctx.Err(); err != nil {
		return err
	}
	if !ok {
		return errNoGain
	}
	system, note := c.opening(ctx)
	brief := llm.Message{Role: llm.User, Note: asNote(join(join(res.Summary, note), prompt("handoff")))}
	if err := c.restart(ctx, system, res.Carried, brief); err != nil {
		return err
	}
	after, _ := c.Context()
	c.notice("handoff", "%s", join(fmt.Sprintf("%s: about %d tokens, down from %d", res.How, after, used), res.Summary))
	return nil
}

// calibrate takes the provider's count into the estimate. It only raises it:
// some servers report only what they did not have cached.
func (c *Conversation) calibrate(u llm.Usage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := handoff.Tokens(c.log.messages[len(c.log.messages)-1])
	if c.guessed && c.log.tokens()-last >= c.window { // the service accepted this much, so the guess was too low
		c.window, c.guessed = 0, false
	}
	c.log.correction = max(0, u.Input+last-c.log.estimate)
}

// learnWindow makes the next request hand off first, after an overflow error.
func (c *Conversation) learnWindow(reported int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.guessed = reported <= 0
	if used := c.log.tokens(); reported > 0 {
		c.window = reported
		c.log.correction += max(0, reported-used)
	} else {
		c.window = used
	}
}

// windowGuessed reports whether only a guess says that the request is too large,
// in which case the service is the judge.
func (c *Conversation) windowGuessed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.guessed && c.log.tokens() <= cmp.Or(c.provider.Model().Window, limits.Window)
}

// describeUsage says what fills the context, and what the user can do about it.
func (c *Conversation) describeUsage() string {
	_, window := c.Context()
	system, declared := handoff.Tokens(llm.Message{Text: c.log.system.Text}), handoff.Tokens(llm.Message{Tools: c.log.system.Tools})
	return fmt.Sprintf("of %d tokens, the system prompt and instruction files take about %d, the declared tools %d and the messages %d; shorten the largest, or use a larger --context-window or model",
		window, system, declared, c.log.tokens()-system-declared)
}
