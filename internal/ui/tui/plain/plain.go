// Package plain is the line mode, for dumb terminals, screen readers and pipes.
// It prints whole lines, with no colour and no cursor movement, and leaves line
// editing to the terminal.
package plain

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

const prompt = "> "

// Screen implements [screen.Screen].
type Screen struct {
	in        io.Reader
	out       io.Writer
	tty       *tty // nil when the input is no terminal
	bellAfter time.Duration
	inputs    chan screen.Input
	dialogs   screen.DialogLock

	mu         sync.Mutex // also held while the terminal's mode is changed
	transcript transcript.Transcript
	status     screen.Status
	prompted   bool        // the cursor stands after a prompt
	answers    chan string // takes the next line, while a dialog is open
}

// New returns a screen on in and out. It rings the bell for work that has taken
// bellAfter, unless that is negative.
func New(in io.Reader, out io.Writer, bellAfter time.Duration) *Screen {
	s := &Screen{
		in: in, out: out, bellAfter: bellAfter, status: screen.Status{Busy: true},
		inputs: make(chan screen.Input, limits.ScreenBacklog), dialogs: make(screen.DialogLock, 1),
		transcript: transcript.Transcript{Theme: theme.New(true), Width: limits.ProseColumns, Now: time.Now, Plain: true},
	}
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.tty = &tty{fd: int(file.Fd())}
		if width, _, err := term.GetSize(s.tty.fd); err == nil && width > 0 {
			s.transcript.Width = width
		}
	}
	return s
}

// Run implements [screen.Screen].
func (s *Screen) Run(ctx context.Context, session func(context.Context) error) error {
	if s.tty != nil {
		go s.readTerminal()
	} else {
		go s.readPipe()
	}
	err := screen.CatchPanic(func() error { return session(ctx) })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endPrompt()
	return err
}

// Inputs implements [screen.Screen].
func (s *Screen) Inputs() <-chan screen.Input { return s.inputs }

// Sigint implements [screen.Screen]. Here it is what ctrl+c sends.
func (s *Screen) Sigint() {
	s.mu.Lock()
	kind := screen.Abort
	if s.tty != nil && s.status.Busy {
		kind = screen.Interrupt
	}
	s.mu.Unlock()
	s.inputs <- screen.Input{Kind: kind}
}

// Show implements [screen.Screen].
func (s *Screen) Show(change func(*transcript.Transcript)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.transcript)
	if rows := s.transcript.Take(); len(rows) > 0 {
		s.endPrompt()
		fmt.Fprintln(s.out, ansi.Strip(strings.Join(rows, "\n")))
		s.prompt()
	}
}

// Update implements [screen.Screen]. There is no status line: /stats has it all.
func (s *Screen) Update(change func(*screen.Status)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.status
	change(&s.status)
	if !s.status.Busy {
		s.ring(before)
	}
	s.prompt()
}

// Draft implements [screen.Screen].
func (s *Screen) Draft(text string) {
	s.Show(func(t *transcript.Transcript) { t.Note("Not sent: " + text) })
}

// SetTheme implements [screen.Screen]. There are no colours to change.
func (s *Screen) SetTheme(string) {}

func (s *Screen) ring(status screen.Status) {
	if s.tty != nil && s.bellAfter >= 0 && status.Activity != "" && time.Since(status.Since) >= s.bellAfter {
		fmt.Fprint(s.out, "\a")
	}
}

func (s *Screen) prompt() {
	if s.tty != nil && !s.prompted && !s.status.Busy && s.answers == nil {
		fmt.Fprint(s.out, prompt)
		s.prompted = true
	}
}

func (s *Screen) endPrompt() {
	if s.prompted {
		fmt.Fprintln(s.out)
		s.prompted = false
	}
}
