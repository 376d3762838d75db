package inline

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/trust"
)

// question is answered by one letter. Enter does nothing, so that pressing it out of
// habit approves nothing.
type question struct {
	title   string
	choices []screen.Item // Name is the letter
	// rest is the part of a long subject that has not been printed.
	rest []string
}

// Approve implements [screen.Screen].
func (s *Screen) Approve(ctx context.Context, q trust.Question) (reply trust.Answer, err error) {
	unlock, err := s.dialogs.Acquire(ctx)
	if err != nil {
		return reply, err
	}
	defer unlock()
	defer func() { s.Show(func(t *transcript.Transcript) { t.Answered(q, reply) }) }()

	a, err := s.ask(ctx, true, func(m *model) dialog {
		return &question{title: "Allow this?", choices: screen.Choices(q), rest: m.transcript.Subject(q)}
	})
	switch {
	case errors.Is(err, screen.ErrDismissed):
		// Wait for the interrupt to take effect, or the model would start another step.
		s.inputs <- screen.Input{Kind: screen.Interrupt}
		select {
		case <-ctx.Done():
		case <-time.After(limits.TypingPause): // the call is outside the turn, so the interrupt does not end it
		}
		return reply, ctx.Err()
	case err != nil:
		return reply, err
	case a.text != "n":
		return trust.Answer{Allow: true, Always: a.text == "a"}, nil
	}
	a, _ = s.ask(ctx, false, func(*model) dialog { return newField(screen.Field{Title: screen.InsteadTitle}) })
	return trust.Answer{Instructions: a.text}, ctx.Err()
}

// Letter implements [screen.Screen].
func (s *Screen) Letter(ctx context.Context, title string, choices []screen.Item) (string, error) {
	a, err := s.askLocked(ctx, true, &question{title: title, choices: choices})
	return a.text, err
}

func (q *question) offered() []screen.Item {
	if len(q.rest) == 0 {
		return q.choices
	}
	view := screen.Item{Name: "v", About: "view the " + transcript.Count(len(q.rest), "line") + " not shown above"}
	return append([]screen.Item{view}, q.choices...)
}

func (q *question) find(letter string) int {
	return slices.IndexFunc(q.offered(), func(c screen.Item) bool { return strings.EqualFold(c.Name, letter) })
}

func (q *question) key(m *model, key tea.KeyPressMsg) *answer {
	i := q.find(key.Text)
	if i < 0 {
		return nil
	}
	if letter := q.offered()[i].Name; letter != "v" {
		return &answer{text: letter}
	}
	m.transcript.Print(q.rest...)
	q.rest = nil
	return nil
}

func (q *question) paste(string) {}

func (q *question) view(m *model, _ int) frame {
	rows := m.titleRows(q.title)
	for _, c := range q.offered() {
		rows = append(rows, theme.Hang("  "+m.theme.Title.Render(c.Name)+"  ", "     ", termtext.Clean(c.About), m.width-1)...)
	}
	return frame{rows: rows}
}

func (m *model) titleRows(title string) []string {
	return theme.Hang("", "", theme.Paint(m.theme.Bold, termtext.Clean(title)), m.width-1)
}
