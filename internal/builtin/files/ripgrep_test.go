package files

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/builtin/files/linematch"
	"github.com/mentask-go/mentask/internal/limits"
)

var awkwardFiles = map[string]string{
	"plain": "kiln heat\n", "crlf": "kiln \r\nash\r\n", "bom": bom + "kiln\n", "wide": wide("kiln \n"), "wide-bom": "\xff\xfe\x2d\x4e",
	"legacy": "cr\xe8me \n", "utf8": "crème\n", "kelvin": "\u212Ailn", "blank": "\n", "empty": "", "-": "a-b \n", "new\nline": "12 x\t\n",
	"binary": "kiln \x00\x00\x00", "cr": "a\rb\r", "astral": "a😀b\n", "sub/deep": "deep \n", "sub/none": "none\n",
}

func needRipgrep(t *testing.T) string {
	program, err := exec.LookPath("rg")
	if err != nil {
		t.Skip("needs rg on PATH")
	}
	return program
}

func TestRipgrepRulesOutNoFileThatMatches(t *testing.T) {
	program, b := needRipgrep(t), newBench(t, awkwardFiles)
	ruledOut := 0
	for _, expr := range []string{
		`\s+$`, `^kiln$`, `(?i)^KILN\b`, `ash$\b`, `crème`, `^cr.me\b`, `^a.b$`, `^$`, `中`, `\pL{5}`, `[^\x00-\x7f]`, `\Bil\B`,
		`(^|-)b( |$)`, `^\d{1,2} x\s`, `a\nb|heat`, `(ash$)+`, `b$$`, `\x{FFFD}`, `^[[:alpha:]]{3,}\z`, `\b$`, `x*`,
	} {
		pattern, err := linematch.Compile(expr)
		b.must(err)
		s := &sieve{pattern: pattern, program: func() string { return program }, files: map[string]bool{}}
		for name := range awkwardFiles {
			s.files[name] = true
		}
		s.sift(t.Context(), b.dirs.Workspace)
		for name, content := range awkwardFiles {
			if s.files[name] {
				continue
			}
			ruledOut++
			b.must(newScanner(pattern).scan(t.Context(), strings.NewReader(content), func(int, []byte, int) bool {
				t.Errorf("%s matches in %q, which was ruled out", expr, name)
				return false
			}))
		}
	}
	if ruledOut < 100 {
		t.Errorf("only %d files were ruled out", ruledOut)
	}
}

func TestSlowSearchIsTheSameWithRipgrep(t *testing.T) {
	program, b := needRipgrep(t), newBench(t, awkwardFiles)
	// Files of one folder are read in turn, so some of these are put off.
	for i := range 4 {
		b.put(fmt.Sprint("big", i), strings.Repeat(" "+strings.Repeat("x", 62)+"\n", limits.SearchWaste/100)+"end \n")
	}
	b.put(".env", "A=1 \n")
	search := args{"pattern": `\s+$`}
	want := b.ok("grep_search", search, "big3:", "sub/deep:1:", "1 secret path")

	outside, mark := t.TempDir(), filepath.Join(t.TempDir(), "ran")
	for _, c := range []struct {
		dir, script string
		runs        bool
	}{
		{outside, `exec ` + program + ` "$@"`, true},
		{outside, `printf './big%s\0' 0 1 2 3; exit 2`, true},
		{b.dirs.Workspace, `exit 1`, false},
	} {
		b.must(os.WriteFile(filepath.Join(c.dir, "rg"), []byte("#!/bin/sh\necho \"$HOME\" \"$@\" >"+mark+"\n"+c.script+"\n"), 0o755))
		b.files.opts.Path = c.dir
		b.gives("grep_search", search, want)
		given, err := os.ReadFile(mark)
		if (err == nil) != c.runs || c.runs && !strings.HasPrefix(string(given), " --no-config") || strings.Contains(string(given), ".env") {
			t.Errorf("%s: given %q, %v", c.script, given, err)
		}
		os.Remove(mark)
	}
}
