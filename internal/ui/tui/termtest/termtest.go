// Package termtest runs a program on a real pseudo-terminal and reads its screen through
// a terminal emulator. Tests wait for what the screen shows, never for a fixed time.
package termtest

import (
	"fmt"
	"image/color"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// waitLimit is reached only when a test fails, so it is long enough for the slowest
// machine.
const waitLimit = 40 * time.Second

// Terminal is a running program and its screen.
type Terminal struct {
	cmd         *exec.Cmd
	master, tty *os.File
	initial     term.State
	exited      chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
	modes    map[ansi.Mode]bool
	changed  chan struct{} // closed and replaced on output
}

// Start runs cmd on a terminal of the given size and background.
func Start(cmd *exec.Cmd, columns, rows int, background color.Color) (*Terminal, error) {
	t := &Terminal{
		cmd: cmd, emulator: vt.NewEmulator(columns, rows), modes: map[ansi.Mode]bool{},
		changed: make(chan struct{}), exited: make(chan struct{}),
	}
	t.emulator.SetBackgroundColor(background)
	t.emulator.SetCallbacks(vt.Callbacks{
		EnableMode:  func(m ansi.Mode) { t.modes[m] = true },
		DisableMode: func(m ansi.Mode) { t.modes[m] = false },
	})
	if err := t.start(columns, rows); err != nil {
		return nil, fmt.Errorf("start %s on a terminal: %w", cmd.Path, err)
	}
	go func() { _, _ = io.Copy(t.master, t.emulator) }() // the answers to queries
	go t.read()
	go func() {
		_ = cmd.Wait() // Exit reports the status
		close(t.exited)
	}()
	return t, nil
}

func (t *Terminal) start(columns, rows int) (err error) {
	if t.master, t.tty, err = pty.Open(); err != nil {
		return err
	}
	if err := t.Resize(columns, rows); err != nil {
		return err
	}
	state, err := term.GetState(int(t.tty.Fd()))
	if err != nil {
		return err
	}
	t.initial = *state
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = t.tty, t.tty, t.tty
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return t.cmd.Start()
}

func (t *Terminal) read() {
	buf := make([]byte, 1<<16)
	for {
		n, err := t.master.Read(buf)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.raw = append(t.raw, buf[:n]...)
		_, _ = t.emulator.Write(buf[:n]) // it fails only once closed
		close(t.changed)
		t.changed = make(chan struct{})
		t.mu.Unlock()
	}
}

// Close kills the program if it still runs.
func (t *Terminal) Close() {
	_ = t.cmd.Process.Kill() // it may have exited
	<-t.exited
	t.tty.Close()
	t.master.Close()
	if replies, ok := t.emulator.InputPipe().(io.Closer); ok {
		replies.Close()
	}
}

// Type sends bytes as the keyboard would.
func (t *Terminal) Type(keys string) { _, _ = t.master.WriteString(keys) } // a failure shows in the next Wait

// Resize changes the window.
func (t *Terminal) Resize(columns, rows int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(columns, rows)
	return pty.Setsize(t.master, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)})
}

// Screen is the terminal at one moment.
type Screen struct {
	// Lines are the scrollback and the screen, and Text the same without styles
	// or trailing blanks.
	Lines []uv.Line
	Text  string
	// Cursor counts its rows from the start of Lines.
	Cursor uv.Position
	// Raw is all that the program has written.
	Raw string
	// Modes are those that it has set or reset.
	Modes map[ansi.Mode]bool
}

// Wait returns the first screen that ok accepts.
func (t *Terminal) Wait(ok func(Screen) bool) (Screen, error) {
	timeout := time.After(waitLimit)
	for {
		s, changed := t.snapshot()
		if ok(s) {
			return s, nil
		}
		select {
		case <-changed:
		case <-timeout:
			return s, fmt.Errorf("gave up waiting at this screen:\n%s", s.Text)
		}
	}
}

func (t *Terminal) snapshot() (Screen, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.emulator
	s := Screen{Lines: slices.Clone(e.Scrollback().Lines()), Cursor: e.CursorPosition(), Raw: string(t.raw), Modes: maps.Clone(t.modes)}
	s.Cursor.Y += len(s.Lines)
	for y := range e.Height() {
		line := make(uv.Line, e.Width())
		for x := range line {
			line[x] = *e.CellAt(x, y)
		}
		s.Lines = append(s.Lines, line)
	}
	var text strings.Builder
	for _, line := range s.Lines {
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	s.Text = strings.TrimRight(text.String(), "\n")
	return s, t.changed
}

// Exit waits for the program to end and for all its output, and returns its exit code.
func (t *Terminal) Exit() (int, Screen, error) {
	select {
	case <-t.exited:
	case <-time.After(waitLimit):
		s, _ := t.snapshot()
		return 0, s, fmt.Errorf("the program is still running, at this screen:\n%s", s.Text)
	}
	const mark = "\x1b]0;exited\x1b\\"
	if _, err := t.tty.WriteString(mark); err != nil {
		return 0, Screen{}, err
	}
	s, err := t.Wait(func(s Screen) bool { return strings.HasSuffix(s.Raw, mark) })
	s.Raw = strings.TrimSuffix(s.Raw, mark)
	return t.cmd.ProcessState.ExitCode(), s, err
}

// Cooked reports whether the line discipline is as the program found it.
func (t *Terminal) Cooked() bool {
	state, err := term.GetState(int(t.tty.Fd()))
	return err == nil && *state == t.initial
}
