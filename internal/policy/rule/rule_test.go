package rule

import (
	"strings"
	"testing"
)

func TestParseRefusesWhatCouldNeverMatch(t *testing.T) {
	for text, want := range map[string]string{
		"": "a rule is", "git push": "a rule is", "Edit(x)": "a rule is", "shell": "needs a pattern", "read( )": "needs a pattern",
		"shell(ls": "parenthesis", "Bash(ls)": "shell(…)", "shell(a && b)": "one simple command", "shell(a; b)": "one simple command",
		"net(https://a.example)": "not a URL", "read([a)": "malformed", `read(secrets\db)`: "backslash", `read(secrets\**)`: "backslash",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		rule, text string
		want       bool
	}{
		{"shell(touch *)", "touch", true},
		{"shell(touch *)", "touch a/b c", true},
		{"shell(touch *)", "touchy", false},
		{"shell(git  * --force*)", "git push --force-with-lease x", true},
		{"shell(make)", "make all", false},
		{`shell(rm \*)`, "rm *", true},
		{`shell(rm \*)`, "rm x", false},
		{`shell(rm \*)`, "rm", false},
		{"shell(a*a)", "a", false},
		{"mcp__*__read", "mcp__fs__read", true},
		{"net(*.example.com)", "example.com.evil.test", false},
	} {
		if r, err := Parse(c.rule); err != nil || r.Match(c.text) != c.want {
			t.Errorf("%s on %q: want %v (%v)", c.rule, c.text, c.want, err)
		}
	}
}

func TestMayMatch(t *testing.T) {
	r := Rule{Shell, "git push *"}
	for beginning, want := range map[string]bool{"": true, "git": true, "git push": true, "git push x": true, "git log": false, "gi": false} {
		if r.MayMatch(beginning) != want {
			t.Errorf("%q: want %v", beginning, want)
		}
	}
}
