package plain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/trust"
)

var errNoTerminal = errors.New("the input is not a terminal, so there is nobody to ask")

// Approve implements [screen.Screen].
func (s *Screen) Approve(ctx context.Context, q trust.Question) (reply trust.Answer, err error) {
	err = s.dialog(ctx, func() error {
		var rest []string
		s.Show(func(t *transcript.Transcript) { rest = t.Subject(q) })
		choices := screen.Choices(q)
		if len(rest) > 0 {
			choices = append([]screen.Item{{Name: "v", About: "view the source"}}, choices...)
		}
		letter, err := s.askLetter(ctx, "Allow this?", choices)
		if letter == "v" {
			s.Show(func(t *transcript.Transcript) { t.Print(rest...) })
			letter, err = s.askLetter(ctx, "Allow this?", choices[1:])
		}
		reply = trust.Answer{Allow: letter == "y" || letter == "a", Always: letter == "a"}
		if letter == "n" {
			reply.Instructions, err = s.askLine(ctx, screen.Field{Title: screen.InsteadTitle})
		}
		s.Show(func(t *transcript.Transcript) { t.Answered(q, reply) })
		return err
	})
	return reply, err
}

// Letter implements [screen.Screen].
func (s *Screen) Letter(ctx context.Context, question string, choices []screen.Item) (letter string, err error) {
	err = s.dialog(ctx, func() error {
		letter, err = s.askLetter(ctx, question, choices)
		return err
	})
	return letter, err
}

// Choose implements [screen.Screen].
func (s *Screen) Choose(ctx context.Context, menu screen.Menu) (index int, err error) {
	var rows [][]string
	for i, item := range menu.Items {
		rows = append(rows, []string{strconv.Itoa(i + 1), item.Name, item.About})
	}
	err = s.dialog(ctx, func() error {
		s.Show(func(t *transcript.Transcript) { t.Table(menu.Title, rows) })
		for {
			text, err := s.askLine(ctx, screen.Field{Title: "Which number? Enter for none."})
			if err != nil || text == "" {
				return errors.Join(screen.ErrDismissed, err)
			}
			if index = slices.IndexFunc(rows, func(row []string) bool { return row[0] == text || row[1] == text }); index >= 0 {
				return nil
			}
		}
	})
	return index, err
}

// Ask implements [screen.Screen].
func (s *Screen) Ask(ctx context.Context, f screen.Field) (text string, err error) {
	if f.Value != "" {
		f.Title += " [" + f.Value + "]"
	}
	err = s.dialog(ctx, func() error {
		if text, err = s.askLine(ctx, f); text == "" {
			text = f.Value
		}
		return err
	})
	return text, err
}

// Edit implements [screen.Screen]. The line mode keeps the terminal, so the user
// opens the file elsewhere.
func (s *Screen) Edit(ctx context.Context, text string) (string, error) {
	path, err := screen.WriteDraft(text)
	if err != nil {
		return "", err
	}
	defer os.Remove(path)
	if _, err := s.Ask(ctx, screen.Field{Title: "Edit and save " + path + ", then press Enter here."}); err != nil {
		return "", err
	}
	return screen.ReadDraft(path)
}

// dialog runs ask, and meanwhile sends typed lines to it instead of the session.
func (s *Screen) dialog(ctx context.Context, ask func() error) error {
	if s.tty == nil {
		return errNoTerminal
	}
	unlock, err := s.dialogs.Acquire(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	s.mu.Lock()
	s.ring(s.status)
	s.answers = make(chan string, 1)
	s.mu.Unlock()
	defer s.Update(func(*screen.Status) { s.answers = nil })
	return ask()
}

func (s *Screen) askLetter(ctx context.Context, title string, choices []screen.Item) (string, error) {
	for _, c := range choices {
		title += "\n  " + c.Name + "  " + c.About
	}
	for {
		text, err := s.askLine(ctx, screen.Field{Title: title + "\nType a letter, then Enter:", Unasked: true})
		if err != nil {
			return "", err
		}
		for _, c := range choices {
			if text = strings.ToLower(text); text == c.Name || text != "" && text == strings.TrimRight(strings.Fields(c.About)[0], ",:") {
				return c.Name, nil
			}
		}
	}
}

// askLine prints a field's title and waits for a line that is typed after it.
func (s *Screen) askLine(ctx context.Context, f screen.Field) (string, error) {
	answers, err := s.openField(f)
	if err != nil {
		return "", err
	}
	defer s.closeField()
	select {
	case text := <-answers:
		return text, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *Screen) openField(f screen.Field) (answers chan string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endPrompt()
	if f.Unasked {
		if early := s.tty.draft + s.tty.drain(limits.QuestionDelay); early != "" {
			s.tty.draft = ""
			fmt.Fprintln(s.out, "\nnote: Typed before the question, and not used:", termtext.Line(early))
		}
	}
	s.answers, s.prompted = make(chan string, 1), true
	if f.Secret {
		s.tty.cooked, err = term.MakeRaw(s.tty.fd)
	}
	fmt.Fprint(s.out, termtext.Clean(f.Title), " ")
	return s.answers, err
}

func (s *Screen) closeField() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tty.cooked != nil {
		_ = term.Restore(s.tty.fd, s.tty.cooked) // it fails only when the terminal is gone
		s.tty.cooked, s.tty.secret = nil, nil
	}
	s.endPrompt()
}
