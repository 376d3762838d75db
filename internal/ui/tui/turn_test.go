package tui_test

import (
	"fmt"
	"image/color"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/ui/tui/termtest"
)

const fixScript = `
call read_file {"path":"sum.go"}
text I'll look first.
call edit_file {"path":"sum.go","old_string":"i := 1","new_string":"i := 0"}
call run_shell_command {"command":"seq 7"}
say "## Fixed\n\nThe loop began at **one**, so the first element was never added to 合計.\n\n- changed ` + "`sum.go`" + `\n\n` + "```go\\nfor i := 0; i < n; i++ {\\n```" + `"
`

func TestTurnLooksRight(t *testing.T) {
	for _, columns := range []int{80, 40} {
		t.Run(fmt.Sprint(columns), func(t *testing.T) {
			u := newUser(t, fixScript)
			u.columns = columns
			u.write("sum.go", "package sum\n\nfunc Sum(xs []int) (n int) {\n\tfor i := 1; i < len(xs); i++ {\n\t\tn += xs[i]\n\t}\n\treturn n\n}\n")
			u.start("--mode", "full", "--level", "L1")
			u.says("fix the sum", "Fixed")
			u.golden(fmt.Sprint("turn", columns))
			u.Type(ctrl('o'))
			u.sees("▾ Run seq 7", "1\n2\n3\n4\n5\n6\n7")
			u.Type(ctrl('d'))
			s := u.leaves(0)
			if !strings.Contains(s.Text, "--resume") || strings.Contains(s.Text, idle) {
				t.Errorf("the last screen should say how to resume, and have no prompt:\n%s", s.Text)
			}
			for _, never := range []string{"?1049h", "?1000h", "?1002h", "?1003h", "[2J", "[3J"} {
				if strings.Contains(s.Raw, never) {
					t.Errorf("the terminal was sent %q", never)
				}
			}
		})
	}
}

func TestResizingPrintsEachLineOnce(t *testing.T) {
	u := newUser(t, "")
	gates := make([]chan struct{}, 6)
	for part := range 8 {
		var reply modeltest.Reply
		for i := range 25 {
			reply.Text += fmt.Sprintf("line %d.\n", part*25+i+1)
		}
		reply.Calls = []modeltest.Call{{Name: "glob_find", Arguments: fmt.Sprintf(`{"pattern":"*.%d"}`, part)}}
		if part > 0 && part <= len(gates) {
			gates[part-1] = make(chan struct{})
			reply.Before = func() error { <-gates[part-1]; return nil }
		}
		u.model.Add(reply)
	}
	u.script(`say "` + "```sh\\necho one \\\\\\n  two\\n```" + `\nEnd."`)
	u.start("count to 200")
	for i, columns := range []int{50, 100, 40, 80, 60, 80} {
		u.sees(fmt.Sprintf("line %d.", 25*i+25))
		close(gates[i])
		u.must(u.Resize(columns, 24))
	}
	s := u.sees("End.", idle)
	for i := 1; i <= 200; i++ {
		if n := strings.Count(s.Text, fmt.Sprintf("line %d.", i)); n != 1 {
			t.Errorf("line %d is there %d times", i, n)
		}
	}
	if !strings.Contains(s.Text, "\necho one \\\n  two\n") || strings.Contains(s.Text, "Working") {
		t.Errorf("code is padded, or the live area left a ghost:\n%s", s.Text)
	}
}

func TestEscapesAreNeverObeyed(t *testing.T) {
	u := newUser(t, `
call run_shell_command {"command":"printf '\\033[2J\\033[?1003hfig\\rFIG\\n'"}
say "done\u001b]0;owned\u0007 now"`)
	for _, args := range [][]string{{"print a fig"}, {"--continue"}} {
		u.start(append(args, "--mode", "full")...)
		u.sees("❯ print a fig", "│ ", "FIG", "done now", idle)
		u.Type(ctrl('d'))
		if s := u.leaves(0); strings.Contains(s.Raw, "\x1b[2J") || strings.Contains(s.Raw, "\x1b[?1003h") || strings.Contains(s.Raw, "owned") {
			t.Errorf("a sequence got through with %s: %q", args, s.Raw)
		}
	}
}

func TestEscInterruptsAndTheConversationGoesOn(t *testing.T) {
	u := newUser(t, `
say Half a thought
hang
call run_shell_command {"command":"echo started; sleep 600"}
expect again
say Back.`)
	u.start("--mode", "full", "think it over")
	u.sees("Half a thought", "esc interrupts")
	u.Type("queued" + tab)
	u.sees("↳ queued")
	u.Type(esc)
	u.sees("Half a thought", "Interrupted.", "❯ queued\n")
	u.Type(enter)
	u.sees("Run echo", "│ started")
	u.Type(esc)
	u.sees("✗ Run echo", "Interrupted.", idle)
	u.says("again", "Back.")
}

func TestTypingSteersOrQueues(t *testing.T) {
	u := newUser(t, `
call run_shell_command {"command":"until [ -e go ]; do sleep 0.05; done"}
expect use tabs
reject afterwards
say Steered.
expect (?s)afterwards.*and more
say Queued.`)
	u.start("--mode", "full", "wait for it")
	u.sees("Run until")
	for _, input := range [][2]string{{"afterwards", tab}, {"use tabs", enter}, {"and more", tab}, {"/diff", enter}} {
		u.Type(input[0] + input[1])
		u.sees("↳ " + input[0])
	}
	u.Type("/level L3" + enter)
	u.sees("The level is L3.")
	u.write("go", "")
	s := u.sees("❯ use tabs", "Steered.", "❯ afterwards", "and more", "Queued.", "❯ /diff", idle)
	if strings.Contains(s.Text, "↳") {
		t.Errorf("input still waits:\n%s", s.Text)
	}
}

func TestFailedTurnLeavesTheSessionUsable(t *testing.T) {
	u := newUser(t, "status 400 {\"error\":{\"message\":\"no such thing\"}}\nsay Fine.")
	u.start()
	u.says("first try", "✗", "no such thing")
	u.says("second try", "Fine.")
}

func TestPlanAndQuestion(t *testing.T) {
	u := newUser(t, `
call plan {"steps":["map","move","document"],"done":[1]}
call ask_user {"question":"Which database?","options":["SQLite","Postgres"]}
expect Postgres
say Postgres it is.`)
	u.start("plan the move")
	u.sees("✓ map", "● move", "○ document", "Which database?", "▸ SQLite")
	u.Type(down + enter)
	u.sees("Postgres it is.", idle, "plan 1/3")
}

func TestStatusSegmentsAndBell(t *testing.T) {
	u := newUser(t, "say Done.")
	u.configure("[tui]\nstatus = ['branch', 'cost', 'model', 'weather']\nnotify_after = '1ns'\n" +
		"[models.'compat:test']\ninput_price = 1e4\noutput_price = 1e4\n")
	u.start("do it now")
	u.sees(`there is no segment "weather"`, "Done.", idle, "\n  main · $", " · compat:test\n")
	u.until("a bell", func(s termtest.Screen) bool { return strings.Contains(ansi.Strip(s.Raw), "\a") })
}

func TestColours(t *testing.T) {
	for _, tc := range []struct {
		name, env  string
		background color.Color
		accent     string
	}{
		{"dark", "A=b", color.Black, "38;5;215"},
		{"light", "A=b", color.White, "38;5;130"},
		{"none", "NO_COLOR=yes please", color.Black, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			u := newUser(t, "say \"# Title\\n```go\\nfunc f() {}\\n```\"")
			u.env, u.background = append(u.env, tc.env), tc.background
			u.start()
			s := u.says("show some code", "func f")
			_, after, _ := strings.Cut(s.Raw, "show some code")
			if coloured := strings.Contains(s.Raw, "38;"); coloured != (tc.accent != "") || !strings.Contains(after, tc.accent) {
				t.Errorf("want the accent %q in %q", tc.accent, s.Raw)
			}
		})
	}
}

func TestTerminalIsRestoredOnASignal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			u := newUser(t, "say Half\nhang")
			cmd := u.start("think it over")
			u.sees("Half")
			u.must(cmd.Process.Signal(signal))
			u.leaves(130)
		})
	}
}

func TestTerminalIsRestoredOnAPanic(t *testing.T) {
	for _, where := range []string{"session", "drawing"} {
		t.Run(where, func(t *testing.T) {
			u := newUser(t, "")
			u.launch(u.command("crash", where))
			u.sees("Working")
			u.Type(shiftTab)
			if s := u.leaves(1); !strings.Contains(s.Text, "boom") {
				t.Errorf("the panic is not shown:\n%s", s.Text)
			}
		})
	}
}

func TestSuspend(t *testing.T) {
	u := newUser(t, "")
	cmd := u.command()
	// A shell with job control runs it, reports when it stops, and continues it at a line of input.
	cmd.Path, cmd.Args = "/bin/bash", []string{"bash", "-mc", `(exec -a mentask "$0"); echo "in the shell"; read -r; fg >/dev/null`, cmd.Path}
	u.launch(cmd)
	u.sees(idle, "test")
	u.Type("a draft" + ctrl('z'))
	u.sees("in the shell")
	if !u.Cooked() {
		t.Error("the shell got a raw terminal")
	}
	u.Type(enter)
	u.sees("in the shell", "❯ a draft")
	u.Type(ctrl('c') + ctrl('c') + ctrl('c'))
	u.leaves(0)
}
