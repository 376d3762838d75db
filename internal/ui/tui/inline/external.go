package inline

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// Edit implements [screen.Screen].
func (s *Screen) Edit(ctx context.Context, text string) (string, error) {
	unlock, err := s.dialogs.Acquire(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	type outcome struct {
		text string
		err  error
	}
	edited := make(chan outcome, 1)
	s.change(func(m *model) { m.runEditor(text, func(text string, err error) { edited <- outcome{text, err} }) })
	select {
	case out := <-edited:
		return out.text, out.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// editDraft opens the prompt that is being written in the user's own editor.
func (m *model) editDraft() {
	m.runEditor(m.editor.Text(), func(text string, err error) {
		if err != nil {
			m.transcript.Error(err.Error())
			return
		}
		m.editor.Set(strings.TrimRight(text, "\n"))
	})
}

// runEditor hands text, and the terminal, to the user's own editor.
func (m *model) runEditor(text string, then func(edited string, err error)) {
	path, err := screen.WriteDraft(text)
	if err != nil {
		then("", fmt.Errorf("the draft could not be written for your editor: %w", err))
		return
	}
	// The setting is a shell command line, as it is for git. The path is passed as an
	// argument, so it needs no quoting.
	cmd := exec.Command("sh", "-c", m.opts.Editor+` "$1"`, "sh", path)
	cmd.Env = m.opts.Environ
	cmd.Stdout = m.opts.Out
	m.suspended = true
	m.inEditor.Store(true)
	m.run(tea.ExecProcess(cmd, func(err error) tea.Msg {
		m.inEditor.Store(false)
		defer os.Remove(path)
		var edited string
		if err == nil {
			edited, err = screen.ReadDraft(path)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w. The draft is unchanged; $VISUAL or $EDITOR names the editor", m.opts.Editor, err)
		}
		return changesMsg{func(m *model) {
			m.suspended = false
			then(edited, err)
		}}
	}))
}
