// Package inline is the full terminal interface, on Bubble Tea. Finished output
// goes into the terminal's own scrollback, and only a small area below it is
// redrawn. It uses no alternate screen and leaves the mouse alone.
package inline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

// Options configure a [Screen].
type Options struct {
	In, Out *os.File
	// Environ describes the terminal, and is given to the user's editor.
	Environ []string
	// Editor is the command line of that editor.
	Editor string
	// Theme is as for [Screen.SetTheme].
	Theme   string
	NoColor bool
	// Segments name the parts of the status line. Nil means all of them.
	Segments []string
	// Notify is "bell", "desktop" or "off". It applies once the user has not
	// touched a key for NotifyAfter.
	Notify      string
	NotifyAfter time.Duration

	// Commands lists what can follow a "/". It must not block.
	Commands func() []screen.Item
	// Files lists what can follow an "@", and History the earlier prompts.
	Files, History func() []string
}

// Screen implements [screen.Screen].
type Screen struct {
	model   *model
	inputs  chan screen.Input
	changes chan func(*model)
	dialogs screen.DialogLock
	ended   chan struct{}
}

// New returns a screen that has not touched the terminal yet.
func New(opts Options) *Screen {
	inputs := make(chan screen.Input, limits.ScreenBacklog)
	return &Screen{
		model:   newModel(opts, inputs),
		inputs:  inputs,
		changes: make(chan func(*model), limits.ScreenBacklog),
		dialogs: make(screen.DialogLock, 1),
		ended:   make(chan struct{}),
	}
}

// Run implements [screen.Screen].
func (s *Screen) Run(ctx context.Context, session func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := s.model
	profile := colorprofile.Detect(m.opts.Out, m.opts.Environ)
	if m.opts.NoColor { // any value of NO_COLOR counts, which Detect does not know
		profile = min(profile, colorprofile.ASCII)
	}
	m.profile = profile
	program := tea.NewProgram(m, tea.WithInput(m.opts.In), tea.WithOutput(m.output), tea.WithColorProfile(profile),
		tea.WithEnvironment(m.opts.Environ), tea.WithFilter(m.printInOrder), tea.WithoutSignalHandler())

	result := make(chan error, 1)
	go s.pump(program, m.ready)
	go func() {
		result <- screen.CatchPanic(func() error { return session(ctx) })
		s.change((*model).quit)
	}()
	_, err := program.Run()
	if m.output.hidden.Load() { // after a panic
		fmt.Fprint(m.opts.Out, ansi.ShowCursor)
	}
	close(s.ended)
	cancel()
	return errors.Join(<-result, err)
}

// pump hands changes to the model in batches, so that a fast stream costs one layout for
// each frame, not for each fragment, and keys are handled between batches.
func (s *Screen) pump(program *tea.Program, ready <-chan struct{}) {
	select {
	case <-ready:
	case <-s.ended:
	}
	for {
		select {
		case first := <-s.changes:
			batch := changesMsg{first}
			for range len(s.changes) {
				batch = append(batch, <-s.changes)
			}
			program.Send(batch)
			time.Sleep(limits.ScreenBatch)
		case <-s.ended:
			return
		}
	}
}

func (s *Screen) change(f func(*model)) {
	select {
	case s.changes <- f:
	case <-s.ended:
	}
}

// Inputs implements [screen.Screen].
func (s *Screen) Inputs() <-chan screen.Input { return s.inputs }

// Sigint implements [screen.Screen]. While the user's editor has the terminal,
// the signal is a ctrl+c that was meant for the editor.
func (s *Screen) Sigint() {
	if !s.model.inEditor.Load() {
		s.inputs <- screen.Input{Kind: screen.Abort}
	}
}

// Show implements [screen.Screen].
func (s *Screen) Show(f func(*transcript.Transcript)) { s.change(func(m *model) { f(m.transcript) }) }

// Update implements [screen.Screen].
func (s *Screen) Update(f func(*screen.Status)) { s.change(func(m *model) { m.updateStatus(f) }) }

// SetTheme implements [screen.Screen].
func (s *Screen) SetTheme(name string) { s.change(func(m *model) { m.setTheme(name) }) }

// Draft implements [screen.Screen]. It puts text before what the editor already holds.
func (s *Screen) Draft(text string) {
	s.change(func(m *model) {
		if draft := m.editor.Text(); draft != "" {
			text += "\n" + draft
		}
		m.editor.Set(termtext.Clean(text))
	})
}
