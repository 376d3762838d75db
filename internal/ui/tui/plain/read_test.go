package plain

import (
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

func TestNoPromptIsPrintedBeforeTheSessionTakesALine(t *testing.T) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	defer terminal.Close()
	var out strings.Builder
	s := New(terminal, &out, -1)
	s.Update(func(st *screen.Status) { st.Busy = false })
	if _, err := keyboard.WriteString("hello\n"); err != nil {
		t.Fatal(err)
	}
	s.tty.readable(nil)
	text, _ := s.readLine()
	s.Update(func(st *screen.Status) { st.Jobs = 1 })
	if text != "hello" || out.String() != prompt {
		t.Errorf("read %q, and printed %q", text, &out)
	}
}
