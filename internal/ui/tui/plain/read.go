package plain

import (
	"bufio"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// readPipe sends each line as a prompt of its own.
func (s *Screen) readPipe() {
	for lines := bufio.NewReader(s.in); ; {
		line, err := lines.ReadString('\n')
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line != "" {
			s.inputs <- screen.Input{Kind: screen.Line, Text: line}
		}
		if err != nil {
			s.inputs <- screen.Input{Kind: screen.End}
			return
		}
	}
}

func (s *Screen) readTerminal() {
	for {
		s.tty.readable(nil)
		text, open := s.readLine()
		if !open {
			s.inputs <- screen.Input{Kind: screen.Quit}
			return
		}
		if text != "" {
			s.inputs <- screen.Input{Kind: screen.Submit, Text: text}
		}
	}
}

// readLine reads what is there, and returns it if that completes a prompt.
func (s *Screen) readLine() (text string, open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.tty.readable(new(time.Duration)) {
		return "", true // a dialog has drained the input
	}
	line := s.tty.read()
	if line == "" {
		return "", false
	}
	if s.tty.cooked != nil {
		s.secretKeys(line)
		return "", true
	}
	s.prompted = false
	switch rest := s.tty.drain(limits.BurstGap); {
	case rest != "":
		s.tty.draft += line + rest
		fmt.Fprintln(s.out, "\nnote: Several lines were pasted. Enter sends them as one message.")
	case strings.HasSuffix(line, "\\\n"):
		s.tty.draft += strings.TrimSuffix(line, "\\\n") + "\n"
	case s.answers != nil && s.tty.draft == "":
		s.answer(line)
	default:
		text, s.tty.draft = strings.TrimSpace(termtext.Clean(s.tty.draft+line)), ""
		if text == "" {
			s.prompt()
		} else {
			s.status.Busy = true // or an update could print a prompt before the session takes the text
		}
	}
	return text, true
}

// secretKeys does the line editing for a secret, which is typed in raw mode.
func (s *Screen) secretKeys(keys string) {
	for _, key := range keys {
		switch key {
		case '\x03', '\x04':
			s.tty.secret = nil
			fallthrough
		case '\r', '\n':
			s.answer(string(s.tty.secret))
			return
		case '\x7f', '\b':
			s.tty.secret = s.tty.secret[:max(len(s.tty.secret)-1, 0)]
		default:
			s.tty.secret = append(s.tty.secret, key)
		}
	}
}

func (s *Screen) answer(line string) {
	select {
	case s.answers <- strings.TrimSpace(termtext.Clean(line)):
	default:
	}
}

// tty is a terminal that does its own line editing (canonical mode).
type tty struct {
	fd int
	// draft holds the lines so far of a prompt that has several.
	draft string
	// cooked is the mode to go back to after a secret has been typed.
	cooked *term.State
	secret []rune
}

// readable waits for input, for ever if timeout is nil.
func (t *tty) readable(timeout *time.Duration) bool {
	for {
		var set unix.FdSet
		set.Set(t.fd)
		var limit *unix.Timeval
		if timeout != nil {
			limit = new(unix.NsecToTimeval(timeout.Nanoseconds()))
		}
		// After any other error, the read finds the terminal closed.
		if n, err := unix.Select(t.fd+1, &set, nil, nil, limit); !errors.Is(err, unix.EINTR) {
			return n != 0
		}
	}
}

func (t *tty) read() string {
	buf := make([]byte, 1<<16)
	n, _ := unix.Read(t.fd, buf)
	return string(buf[:max(n, 0)])
}

// drain returns the input that comes before a pause. It needs raw mode to see a
// line that has not been ended.
func (t *tty) drain(pause time.Duration) string {
	cooked, err := term.MakeRaw(t.fd)
	if err != nil {
		return ""
	}
	defer func() { _ = term.Restore(t.fd, cooked) }() // it fails only when the terminal is gone
	var text strings.Builder
	for t.readable(&pause) {
		if n, _ := text.WriteString(t.read()); n == 0 {
			break
		}
	}
	return text.String()
}
