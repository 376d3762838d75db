package tui_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/ui/tui/termtest"
)

const forgeScript = `
call forge_plugin {"name":"count_lines","source":"@@count_lines.txt","examples":[{"input":{"path":"a"},"files":{"a":"x\n"},"want":1}]}
call call_tool {"name":"count_lines","arguments":{"path":"notes.txt"}}
say It has two.
`

func TestApprovals(t *testing.T) {
	u := newUser(t, `
call edit_file {"path":"a.txt","old_string":"one","new_string":"two\u202e"}
expect use three
call write_file {"path":"b.txt","content":"once\n"}
call run_shell_command {"command":"touch c.txt"}
call run_shell_command {"command":"touch c.txt"}
call write_file {"path":"d.txt","content":"never\n"}`)
	u.write("a.txt", "one\n")
	u.start("--level", "L1", "change things")
	u.sees(asking)
	u.golden("approval")
	u.Type(enter + ctrl('e') + "n") // Enter, pressed by itself, is no answer
	u.sees("What should it do instead?")
	u.Type("use three" + enter)

	u.sees("? Write b.txt", "+ once", asking)
	u.Type("y")
	u.sees("? Run", "│ touch c.txt", "a  always: saves shell(touch", asking)
	u.Type("a")
	u.sees("✓ Run touch", "✓ Run touch", "? Write d.txt", asking)
	u.Type(esc)
	u.sees("Interrupted.", idle)
	u.holds("a.txt", "one\n")
	u.holds("b.txt", "once\n")
	u.holds("d.txt", "")
}

func TestTypedAheadAndPastedTextNeverAnswers(t *testing.T) {
	u := newUser(t, "")
	typed := make(chan struct{})
	u.model.Add(modeltest.Reply{
		Before: func() error { <-typed; return nil },
		Calls:  []modeltest.Call{{Name: "write_file", Arguments: `{"path":"a.txt","content":"x"}`}},
	})
	u.script("expect refused\nsay Left alone.")
	u.start("write a file")
	u.sees("esc interrupts")
	u.Type("yay")
	u.sees("❯ yay")
	close(typed)

	draft := "❯ yay"
	for _, input := range [][2]string{{bracketed("y"), "y"}, {"ya", "ya"}, {"hey", "hey"}, {"y\ry", "y\n  y"}} {
		before := len(u.sees(asking).Raw)
		u.Type(input[0])
		draft += input[1]
		u.until("the question is put off", func(s termtest.Screen) bool { return strings.Contains(s.Raw[before:], "A question waits") })
	}
	u.sees(asking)
	u.Type("n")
	u.sees("instead?")
	u.Type(enter)
	u.sees("Left alone.", draft)
	u.holds("a.txt", "")
}

func TestLongSubjectCanBeSeenWhole(t *testing.T) {
	var content strings.Builder
	for i := range 320 {
		fmt.Fprintf(&content, `row %d\n`, i+1)
	}
	u := newUser(t, `call write_file {"path":"a.txt","content":"`+content.String()+`"}`)
	u.start("write a lot")
	if s := u.sees("+ row 300", "v  view the 20 lines", asking); strings.Contains(s.Text, "row 301") {
		t.Errorf("everything was printed at once")
	}
	u.Type("v")
	u.sees("+ row 301", "+ row 320", "Allow this?\n  y")
}

func TestForgeInAnUntrustedFolder(t *testing.T) {
	u := newUser(t, "expect count lines"+forgeScript)
	u.configure("[plugins]\nnative = false\n")
	u.write("notes.txt", "a\nb\n")
	u.start("--level", "L1")
	u.Type("/forge count lines" + enter)
	u.sees("y  yes, and trust this folder", asking)
	u.Type("y")
	u.sees("It has two.", idle)
	u.golden("forge")
	u.Type(ctrl('o'))
	u.sees("▾ Forge count_lines", "\nfunc Run(ctx")

	u.says("/plugins", "count_lines  loaded · read · 1 call")
	u.says("/plugins test count_lines", "passed 1 example")
	u.says("/plugins show count_lines", "package count_lines")
	u.says("/plugins history count_lines", "Versions of count_lines")
	u.Type("/plugins count_lines" + enter)
	u.sees("▸ show")
	u.Type("disa" + enter)
	u.sees("count_lines is disabled.", idle)
	u.says("/plugins enable count_lines", "count_lines is enabled.")
	u.says("/plugins remove count_lines", "count_lines is removed.")
	u.says("/plugins rollback count_lines", "back at version 1")
	u.says("/plugins promote count_lines", "count_lines is promoted.")
	u.says("/plugins show nothing", `no plugin called "nothing"`)
}

func TestTrustPrompt(t *testing.T) {
	u := newUser(t, "")
	u.write(".mentask/config.toml", "mode = 'auto'\n")
	u.launch(u.command("mentask"))
	u.sees("mode", "auto", "Trust this folder?", "n  no")
	u.Type("n")
	u.sees("None of that is enabled.", idle, "· manual")
	u.Type("/trust" + enter)
	u.sees("❯ /trust", "Trust this folder?", "n  no")
	u.Type("y")
	u.sees("The folder is trusted.", idle, "· auto")
	u.says("/trust", "nothing in it awaits")
	u.says("/untrust", "no longer trusted")
	u.sees("no longer trusted", idle, "· manual")
}
