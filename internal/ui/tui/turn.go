package tui

import (
	"context"
	"errors"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

func (s *session) runTurn(ctx context.Context, prompt llm.Message) error {
	s.steerable.Store(true)
	done, err := s.agent.Run(ctx, prompt)
	if done.Reason != "completed" {
		return incompleteTurn(done.Reason)
	}
	if s.agent.Planning() && s.opts.Typing && done.Text != "" {
		return s.offerPlan(ctx, done.Text)
	}
	return err
}

// emit shows an event, and keeps the status in step with it.
func (s *session) emit(e event.Event) {
	s.screen.Show(func(t *transcript.Transcript) { t.Event(e) })
	if e.Type == event.Usage || e.Parent == "" && (e.Type == event.Level || e.Type == event.Plan || e.Kind == "steer") {
		s.screen.Update(func(st *screen.Status) { applyEvent(st, e) })
	}
}

// approve asks the user the gate's question.
func (s *session) approve(ctx context.Context, q trust.Question) (trust.Answer, error) {
	if q.Access.Source != "" {
		s.agent.Forge().Warm() // while the user reads
	}
	return s.screen.Approve(ctx, q)
}

// askUser asks the user the model's own question.
func (s *session) askUser(ctx context.Context, question string, options []string) (answer string, err error) {
	chosen := len(options)
	if len(options) > 0 {
		menu := screen.Menu{Title: question, Items: items(options...), Unasked: true}
		menu.Items = append(menu.Items, screen.Item{Name: "Something else", About: "type an answer"})
		chosen, err = s.screen.Choose(ctx, menu)
	}
	switch {
	case err != nil:
	case chosen < len(options):
		answer = options[chosen]
	default:
		answer, err = s.screen.Ask(ctx, screen.Field{Title: question, Unasked: len(options) == 0})
	}
	if errors.Is(err, screen.ErrDismissed) {
		return "", ctx.Err()
	}
	return answer, err
}
