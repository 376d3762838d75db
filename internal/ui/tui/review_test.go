package tui_test

import (
	"os/exec"
	"testing"
)

func TestAFindingIsShownAsWritten(t *testing.T) {
	u := newUser(t, `
call write_file {"path":"a.py","content":"x = 1\n"}
say Written.
say [{"file":"a.py","line":1,"severity":"low","text":"It drops a letter.","case":"f('_a_b_') gives 2*3*4"}]`)
	if err := exec.Command("git", "init", "-q", u.workspace).Run(); err != nil {
		t.Skip("needs git:", err)
	}
	u.start("--mode", "auto")
	u.says("write it", "Written.")
	u.says("/review", "1. a.py:1: low: It drops a letter.", "   Failing case: f('_a_b_') gives 2*3*4")
}
