package inline

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// dialog takes the editor's place until it is answered.
type dialog interface {
	// key returns the answer that a key gave, if any.
	key(m *model, key tea.KeyPressMsg) *answer
	paste(text string)
	view(m *model, height int) frame
}

type answer struct {
	index     int
	text      string
	dismissed bool
}

// modal is a dialog, with the function that receives its answer.
type modal struct {
	dialog
	answer func(answer)
	// waiting is set while keys still go to the editor. A dialog that the user did not ask
	// for takes the keyboard only once they have stopped typing.
	waiting bool
}

func (d *modal) isOpen() bool { return d != nil && !d.waiting }

// answeredBy reports whether typing text would answer a question outright.
func (d *modal) answeredBy(text string) bool {
	if !d.isOpen() {
		return false
	}
	q, ok := d.dialog.(*question)
	return ok && q.find(text) >= 0
}

// ask shows the dialog that build makes and waits for its answer. The caller holds
// s.dialogs.
func (s *Screen) ask(ctx context.Context, unasked bool, build func(*model) dialog) (answer, error) {
	answers := make(chan answer, 1)
	d := &modal{waiting: unasked, answer: func(a answer) { answers <- a }}
	s.change(func(m *model) {
		d.dialog = build(m)
		m.open(d)
	})
	select {
	case a := <-answers:
		if a.dismissed {
			return a, screen.ErrDismissed
		}
		return a, nil
	case <-ctx.Done():
		s.change(func(m *model) {
			if m.modal == d {
				m.modal = nil
			}
		})
		return answer{}, ctx.Err()
	}
}

func (s *Screen) askLocked(ctx context.Context, unasked bool, d dialog) (answer, error) {
	unlock, err := s.dialogs.Acquire(ctx)
	if err != nil {
		return answer{}, err
	}
	defer unlock()
	return s.ask(ctx, unasked, func(*model) dialog { return d })
}

func (m *model) open(d *modal) {
	m.modal = d
	m.completion.close()
	if d.waiting {
		m.takeKeyboard(d, limits.QuestionDelay)
		m.after(max(m.opts.NotifyAfter-time.Since(m.keyboard.lastKey), 0), func(m *model) {
			if m.modal == d {
				m.notify("Waiting for your answer")
			}
		})
	}
}

// takeKeyboard opens d after wait, or later if the user is still typing.
func (m *model) takeKeyboard(d *modal, wait time.Duration) {
	d.waiting = true
	count := m.keyboard.count
	m.after(wait, func(m *model) {
		left := limits.TypingPause - time.Since(m.keyboard.lastKey)
		switch {
		case m.modal != d:
		case left > 0 && (m.editor.Text() != "" || m.keyboard.count != count):
			m.takeKeyboard(d, max(left, limits.QuestionDelay))
		default:
			d.waiting = false
		}
	})
}

// modalKey gives a key to the open dialog, and reports whether the dialog used it up.
func (m *model) modalKey(key tea.KeyPressMsg) bool {
	d, name := m.modal, key.String()
	if !d.isOpen() {
		return false
	}
	if key.Text != "" && !d.answeredBy(key.Text) && m.yieldToEditor() {
		return false
	}
	a := &answer{dismissed: true}
	if name != "esc" && name != "ctrl+c" {
		a = d.key(m, key)
	}
	if a != nil {
		m.modal = nil
		d.answer(*a)
	}
	return true
}

func (m *model) modalPaste(text string) bool {
	if !m.modal.isOpen() || m.yieldToEditor() {
		return false
	}
	m.modal.paste(text)
	return true
}

// yieldToEditor postpones a question when the user writes instead of answering, so that
// a "y" further on in their sentence is not taken for a yes.
func (m *model) yieldToEditor() bool {
	_, ok := m.modal.dialog.(*question)
	if ok {
		m.takeKeyboard(m.modal, limits.TypingPause)
	}
	return ok
}
