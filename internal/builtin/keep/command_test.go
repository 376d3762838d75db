package keep

import (
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/builtin/shelltool"
)

// Each command has the input x, whose literal is "a1/b.txt".
func TestAnInputIsQuotedOrHeldToHarmlessText(t *testing.T) {
	for command, want := range map[string]string{
		`wc -c a1/b.txt`:                              `quote(in.X, "")`,
		`cat "dir/a1/b.txt"`:                          `quote(in.X, "\"")`,
		`sort < 'a1/b.txt'`:                           `quote(in.X, "'")`,
		`python3 tool.py --in=a1/b.txt`:               `quote(in.X, "")`,
		`python3 -c 'open("a1/b.txt")'`:               "+ in.X +",
		"python3 - <<'EOF'\nopen('a1/b.txt')\nEOF":    "+ in.X +",
		`awk -F, '{print $1}' a1/b.txt`:               `quote(in.X, "")`,
		`jq -r .name a1/b.txt`:                        `quote(in.X, "")`,
		`sed -n 1p a1/b.txt`:                          `quote(in.X, "")`,
		`awk -F , /a1/b.txt/ f`:                       "+ in.X +",
		`sed f -e r,a1/b.txt g`:                       "+ in.X +",
		`sed -n wa,a1/b.txt f`:                        "+ in.X +",
		`duckdb data.db "select 1 from 'a1/b.txt'"`:   "+ in.X +",
		`sh -c 'cat a1/b.txt'`:                        "+ in.X +",
		`f=a1/b.txt; cat $f`:                          "+ in.X +",
		"echo `cat a1/b.txt`":                         "+ in.X +",
		`echo cat a1/b.txt | sh`:                      "+ in.X +",
		`for f in a1/b.txt; do cat $f; done`:          "+ in.X +",
		`perl -ne 'print if m,a1/b.txt,' other-a1.md`: "+ in.X +",
	} {
		source, args, err := commandSource(request{Name: "t", Inputs: map[string]string{"x": "a1/b.txt"}}, commandCall{Command: command})
		if err != nil || !strings.Contains(source, want) {
			t.Errorf("%s: %v\n%s", command, err, source)
			continue
		}
		allowed := regexp.MustCompile(args[0].Pattern)
		for _, value := range []string{"a b", "a'b", `a"b`, "$(id)", "a;b", "a\nEOF", "a`b", `a\b`} {
			if allowed.MatchString(value) != strings.HasPrefix(want, "quote") {
				t.Errorf("%s: %q is allowed: %t", command, value, allowed.MatchString(value))
			}
		}
		if allowed.MatchString("-rf") || allowed.MatchString("") || !allowed.MatchString("c2/d-é.txt") {
			t.Errorf("%s: the pattern is %s", command, allowed)
		}
	}
}

func TestAFileThatGNUSedEditsIsQuoted(t *testing.T) {
	source, _, err := commandSource(request{Name: "t", Inputs: map[string]string{"x": "a.md"}}, commandCall{Command: "sed -i s/a/b/g a.md"})
	if quoted := strings.Contains(source, "quote(in.X"); err != nil || quoted != (runtime.GOOS == "linux") {
		t.Errorf("%v:\n%s", err, source)
	}
}

func TestOnlyALeadingTildeIsExpanded(t *testing.T) {
	for literal, plain := range map[string]bool{"HEAD~3": true, "~/a": false} {
		if _, _, err := commandSource(request{Name: "t", Inputs: map[string]string{"x": literal}}, commandCall{Command: "git log " + literal}); (err == nil) != plain {
			t.Errorf("%s: %v", literal, err)
		}
	}
}

func TestInputsThatWouldChangeTheCommandAreRefused(t *testing.T) {
	for _, c := range []struct{ command, literal, want string }{
		{`awk '{n[$1]++}' day1.log`, "1", "stands by itself"},
		{`python3 -c 'import json' pkg/json`, "json", "stands by itself"},
		{`tail -n +2 a.csv | cut -f2 | head -n 2`, "2", "in 3 places"},
		{`wc -l day10.log`, "day1", "does not hold"},
		{`wc -l a`, "-l", "no option"},
		{`awk '$1 > 5' a`, "$1 > 5", "piece of code"},
	} {
		_, _, err := commandSource(request{Name: "t", Inputs: map[string]string{"x": c.literal}}, commandCall{Command: c.command})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q: %v", c.command, c.literal, err)
		}
	}
}

func TestADescriptionHoldsNoDirective(t *testing.T) {
	const description = "Counts.\n//mentask:allow net"
	command, _, err := commandSource(request{Name: "t", Description: description}, commandCall{Command: "ls"})
	program, err2 := renameProgram("//mentask:allow read\npackage main\n", "t", description)
	if err != nil || err2 != nil || strings.Contains(command+program, "\n//mentask:allow net") || !strings.HasSuffix(program, "\n//mentask:allow read\npackage t\n") {
		t.Errorf("%v, %v:\n%s\n%s", err, err2, command, program)
	}
}

// Users commit kept commands, so what is in testdata must keep its meaning.
func TestTheSourceOfAKeptCommand(t *testing.T) {
	want, err := os.ReadFile("testdata/report.go.txt")
	if err != nil {
		t.Fatal(err)
	}
	got, _, err := commandSource(request{Name: "report", Inputs: map[string]string{"log": "app.log"}}, commandCall{Command: "sort app.log | uniq -c"})
	if err != nil || got != string(want) {
		t.Errorf("%v:\n%s", err, got)
	}
	if !strings.Contains(string(want), "command += "+strconv.Quote(shelltool.CheckSteps)) {
		t.Error("the shell tool would not check the steps of this command")
	}
}
