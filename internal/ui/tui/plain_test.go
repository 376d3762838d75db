package tui_test

import (
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/provider/modeltest"
)

func TestLineMode(t *testing.T) {
	u := newUser(t, "")
	typed := make(chan struct{})
	u.model.Add(modeltest.Reply{
		Text: "**Writing.**", Before: func() error { <-typed; return nil },
		Calls: []modeltest.Call{{Name: "write_file", Arguments: `{"path":"a.txt","content":"x\n"}`}},
	})
	u.script("say Written.\nexpect (?s)^oak.*/elm.*ash\nsay \"Half\\n\"\nhang")
	u.env = append(u.env, "TERM=dumb")
	u.launch(u.command("mentask"))
	u.sees("\n>\n")
	u.Type("write it" + enter)
	u.sees("you: write it")
	u.Type("y")
	u.sees("\ny\n")
	close(typed)
	u.sees("Typed before the question, and not used: y", "Type a letter, then Enter:")
	u.holds("a.txt", "")
	u.Type("yes" + enter)
	u.sees("Written.", "\n>\n")
	u.holds("a.txt", "x\n")

	u.Type("/mode" + enter)
	u.sees("Which number?")
	u.Type("3" + enter)
	u.sees("The mode is auto.", "\n>\n")
	u.golden("plain")

	u.Type("oak\r/elm\rash")
	u.sees("Several lines were pasted")
	u.Type(enter)
	u.sees("Half")
	u.Type(ctrl('c'))
	u.sees("warning: Interrupted.", "\n>\n")
	u.Type(ctrl('d'))
	if s := u.leaves(0); strings.Contains(s.Raw, "\x1b") {
		t.Errorf("a dumb terminal was sent a sequence: %q", s.Raw)
	}
}

func TestLineModeTakesAKeyUnseen(t *testing.T) {
	u := newUser(t, "status 401 {}")
	u.configure("[providers.deepseek]\nbase_url = '" + u.model.URL + "'\n")
	u.launch(u.command("mentask", "--plain"))
	u.sees("\n>\n")
	u.Type("/auth deepseek" + enter)
	u.sees("It is not shown.")
	u.Type("sk-secret-0123456789" + enter)
	if s := u.sees("nothing was saved", "\n>\n"); strings.Contains(s.Raw, "0123456789") {
		t.Errorf("the key was shown:\n%s", s.Text)
	}
	u.Type(ctrl('c'))
	u.leaves(130)
}

func TestPipedLinesRunInOrderAndApproveNothing(t *testing.T) {
	u := newUser(t, `
reject second
call write_file {"path":"a.txt","content":"x"}
expect refused
say First.
expect ^y\b
status 400 {}`)
	cmd := u.command("mentask")
	cmd.Stdin = strings.NewReader("\ufeffthe first\r\ny\r\n/stats")
	out, _ := cmd.Output()
	if !strings.Contains(string(out), "First.") || !strings.Contains(string(out), "This conversation") || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("exit code %d, and:\n%s", cmd.ProcessState.ExitCode(), out)
	}
	u.holds("a.txt", "")
}
