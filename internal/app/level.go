package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/classifier"
	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
)

// Level is the level that the user has fixed, or "" if prompts are classed.
func (s *Session) Level() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.level
}

// SetLevel fixes the level of every prompt. "" and "auto" go back to classing them.
func (s *Session) SetLevel(level string) error {
	if level = strings.ToUpper(level); level == "AUTO" {
		level = ""
	}
	if !slices.Contains([]string{"", "L0", "L1", "L2", "L3"}, level) {
		return fmt.Errorf("there is no level %q: use L0, L1, L2, L3 or auto", level)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.level = level
	return nil
}

func (s *Session) classify(ctx context.Context, text, last string) (level, reason string) {
	verdict := classifier.Classify(text, last)
	s.currentTurn().continues = verdict.Continues
	if level := s.Level(); level != "" {
		return level, "set by the user"
	}
	if model := s.config().SmallModel; verdict.Unsure && model != "" && s.budget() == nil {
		level, err := s.askLevel(ctx, model, text)
		if err == nil {
			return level, "asked " + model
		}
		if ctx.Err() == nil {
			s.warner("model")(fmt.Sprintf("small_model did not class the prompt: %v", err))
		}
	}
	return verdict.Level, verdict.Reason
}

func (s *Session) askLevel(ctx context.Context, model, text string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.ClassifyTime)
	defer cancel()
	p, err := s.openModel(ctx, model)
	if err != nil {
		return "", err
	}
	reply, err := p.Stream(ctx, llm.Request{
		System: prompt("classify"), Effort: "off", MaxOutput: 64,
		Messages: []llm.Message{{Role: llm.User, Text: fmt.Sprintf("%.2000s", text)}},
	}, func(llm.Delta) {})
	if reply.Usage != (llm.Usage{}) {
		s.observe(s.ID(), event.Event{Type: event.Usage, Model: p.Model().ID, Usage: &reply.Usage})
	}
	if err != nil {
		return "", err
	}
	for _, level := range []string{"L3", "L2", "L1", "L0"} {
		if strings.Contains(reply.Message.Text, level) {
			return level, nil
		}
	}
	return "", errors.New("its reply names no level")
}
