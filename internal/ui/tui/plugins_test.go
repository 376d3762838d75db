package tui_test

import (
	"fmt"
	"strings"
	"testing"
)

func pluginSource(name, directives, body string) string {
	return fmt.Sprintf("// Does a job.\n//\n%s\npackage %s\n\nimport (\"context\"; \"os\")\n\ntype Input struct{ Text string }\n\n"+
		"func Run(ctx context.Context, in Input) (int, error) {\n\t%s\n}\n", directives, name, body)
}

func TestTrustItemByItem(t *testing.T) {
	u := newUser(t, "")
	u.write(".mentask/plugins/a_writer.go", pluginSource("a_writer", "//mentask:allow write\n//mentask:timeout 10m", `return 0, os.Remove("first")`))
	u.write(".mentask/plugins/b_writer.go", pluginSource("b_writer", "//mentask:allow write", `return 0, os.Remove("second")`))
	u.write(".mentask/plugins/c_reader.go", pluginSource("c_reader", "", "return os.Getpid(), nil"))
	u.launch(u.command("mentask"))
	u.sees("may run for 10m", "Trust this folder?", "e  each by itself")
	u.Type("e")
	u.sees("Approve plugin a_writer", "r  read it")
	u.Type("r")
	u.sees(`os.Remove("first")`, "Approve plugin a_writer")
	u.Type("y")
	u.sees("Approve plugin b_writer")
	u.Type("n")
	u.sees("Approve plugin c_reader")
	u.Type("n")
	u.sees("with what you approved?")
	u.Type("y")
	u.sees("Not approved: 2.", idle)
	u.Type("/plugins" + enter)
	u.sees("a_writer  loaded", "b_writer  untrusted", "c_reader  disabled")
}

func TestAPluginsSourceIsShownOnceAndItsChangesAsADiff(t *testing.T) {
	u := newUser(t, `
call save {"Text":"one\n"}
call save {"Text":"two\n"}
call save {"Text":"three\n"}
expect modified a.txt \+1 -1
say Saved.`)
	u.configure("[plugins]\nnative = false\n")
	u.write(".mentask/plugins/save.go", pluginSource("save", "//mentask:allow write", `return 0, os.WriteFile("a.txt", []byte(in.Text), 0o644)`))
	u.launch(u.command("mentask", "--level", "L1"))
	u.sees("Trust this folder?")
	u.Type("y")
	u.sees(idle)
	u.Type("save thrice" + enter)
	u.sees("package save", asking)
	u.Type("y")
	if s := u.sees("+ one", "v  view the 12 lines", "a  always, until save changes"); strings.Count(s.Text, "package save") != 1 {
		t.Errorf("the source was not shown once:\n%s", s.Text)
	}
	u.Type("v")
	u.sees("package save", "package save", "Allow this?\n  y")
	u.Type("a")
	u.sees("- two", "+ three", "Saved.", idle)
}
