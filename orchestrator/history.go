package orchestrator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator/internal/handoff"
)

// history is the current context. Only the goroutine that holds the
// conversation changes it, and it does so under the conversation's lock.
type history struct {
	system   llm.Message
	messages []llm.Message
	estimate int
	// correction is how far the provider's last count exceeded the estimate.
	correction int
}

func (h *history) add(msgs ...llm.Message) {
	for _, m := range msgs {
		if m.Role == llm.System {
			*h = history{system: m}
		} else {
			h.messages = append(h.messages, m)
		}
		h.estimate += handoff.Tokens(m)
	}
}

func (h *history) tokens() int { return h.estimate + h.correction }

func (h *history) opened() bool { return h.system.Role == llm.System }

func (h *history) level() string {
	for _, m := range slices.Backward(h.messages) {
		if m.Level != "" {
			return m.Level
		}
	}
	return ""
}

// record stores messages and adds them to the context.
func (c *Conversation) record(ctx context.Context, msgs ...llm.Message) error {
	for i := range msgs {
		msgs[i] = c.scrubbed(msgs[i])
	}
	if err := c.store(ctx, msgs...); err != nil {
		return err
	}
	c.remember(msgs...)
	return nil
}

func (c *Conversation) remember(msgs ...llm.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log.add(msgs...)
}

// store saves messages even after an interrupt: what has happened must be kept.
func (c *Conversation) store(ctx context.Context, msgs ...llm.Message) error {
	if c.opts.Store == nil {
		return nil
	}
	if err := c.opts.Store.Append(context.WithoutCancel(ctx), c.id, msgs...); err != nil {
		return fmt.Errorf("save the conversation: %w", err)
	}
	return nil
}

// restart begins a new context that holds copies of carried.
func (c *Conversation) restart(ctx context.Context, system llm.Message, carried []llm.Message, fresh ...llm.Message) error {
	msgs := slices.Concat([]llm.Message{system}, carried, fresh)
	for i := range carried {
		msgs[1+i].Carried = true
	}
	return c.record(ctx, msgs...)
}

// opening returns the system message of a new context, and the note for its
// first user message.
func (c *Conversation) opening(ctx context.Context) (llm.Message, string) {
	var m llm.Message
	if c.opts.Opening != nil {
		m = c.opts.Opening(ctx, c.id)
	}
	c.noteTokens = handoff.Tokens(llm.Message{Note: m.Note})
	return llm.Message{Role: llm.System, Text: m.Text, Tools: m.Tools}, m.Note
}

func (c *Conversation) scrub(text string) string {
	if c.opts.Scrub == nil || text == "" {
		return text
	}
	return c.opts.Scrub(text)
}

func (c *Conversation) scrubbed(m llm.Message) llm.Message {
	m.Text, m.Note, m.Reasoning = c.scrub(m.Text), c.scrub(m.Note), c.scrub(m.Reasoning)
	// A service rejects signed state that was altered, so state that holds a secret is
	// dropped whole.
	if replay := string(m.Replay); c.scrub(replay) != replay {
		m.Replay = nil
	}
	m.Calls = slices.Clone(m.Calls)
	for i, call := range m.Calls {
		if m.Calls[i].Arguments = json.RawMessage(c.scrub(string(call.Arguments))); !json.Valid(m.Calls[i].Arguments) {
			m.Calls[i].Arguments = json.RawMessage("{}")
		}
	}
	return m
}

// pairResults returns stored messages with each call's result right after it, in the
// order of the calls. Results are stored as they finish, and a kill leaves some
// missing. The outcome is the same on every load, so the prefix stays stable.
func pairResults(stored []llm.Message) []llm.Message {
	out := make([]llm.Message, 0, len(stored))
	for i, m := range stored {
		if m.Role == llm.Tool {
			continue
		}
		out = append(out, m)
		results := stored[i+1:]
		if end := slices.IndexFunc(results, func(r llm.Message) bool { return r.Role != llm.Tool }); end >= 0 {
			results = results[:end]
		}
		for _, call := range m.Calls {
			if j := slices.IndexFunc(results, func(r llm.Message) bool { return r.CallID == call.ID }); j >= 0 {
				out = append(out, results[j])
			} else {
				out = append(out, llm.Message{Role: llm.Tool, CallID: call.ID, Name: call.Name, IsError: true, Text: prompt("unknown_outcome")})
			}
		}
	}
	return out
}
