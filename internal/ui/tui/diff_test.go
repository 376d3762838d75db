package tui_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestDiffSumsUpAndLeavesOutIgnoredFiles(t *testing.T) {
	u := newUser(t, `
call write_file {"path":"a.txt","content":"one\ntwo\n"}
also write_file {"path":"b.txt","content":"three\n"}
also write_file {"path":"out/built.txt","content":"four\n"}
say Written.`)
	if err := exec.Command("git", "init", "-q", u.workspace).Run(); err != nil {
		t.Skip("needs git:", err)
	}
	u.write(".gitignore", "out/\n")
	u.start("--mode", "auto")
	u.says("write them", "Written.")
	screen := u.says("/diff", "+ three", "2 files changed  +3", "a.txt  +2", "b.txt  +1")
	if _, diff, _ := strings.Cut(screen.Text, "❯ /diff"); strings.Contains(diff, "built.txt") {
		t.Errorf("an ignored file is shown:%s", diff)
	}
}
