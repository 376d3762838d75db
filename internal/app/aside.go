package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/llm"
)

// AskAside answers a question from the conversation so far, and adds neither to
// it. It may run beside a turn. The request starts like the conversation's own,
// so that the service's cache serves it.
func (s *Session) AskAside(ctx context.Context, question string) (string, error) {
	if err := s.budget(); err != nil {
		return "", err
	}
	c := s.Conversation()
	system, history, model := c.System(), c.Messages(), c.Provider()
	if last := len(history) - 1; last >= 0 && len(history[last].Calls) > 0 {
		history = history[:last] // services reject calls whose results are still to come
	}
	reply, err := model.Stream(ctx, llm.Request{
		System: system.Text, Tools: system.Tools, Effort: c.Effort(),
		Messages: append(slices.Clip(history), llm.Message{Role: llm.User, Text: s.Scrub(question), Note: prompt("aside") + "\n"}),
	}, func(llm.Delta) {})
	if reply.Usage != (llm.Usage{}) {
		s.charge(c.ID(), event.Event{Type: event.Usage, Model: model.Model().ID, Usage: &reply.Usage})
	}
	if err == nil && strings.TrimSpace(reply.Message.Text) == "" {
		err = errors.New("the model cannot answer that without tools; ask it as a prompt")
	}
	return s.Scrub(reply.Message.Text), err
}
