package termtext

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var cleanCases = []struct{ name, in, want string }{
	{"plain", "a\tb\n春の川 👩‍👩‍👧", "a\tb\n春の川 👩‍👩‍👧"},
	{"clear and mouse", "\x1b[2J\x1b[?1003hfig\rFIG\n", "fig\nFIG\n"},
	{"colour", "\x1b[1;31mred\x1b[0m", "red"},
	{"crlf", "a\r\nb\r\n", "a\nb\n"},
	{"title", "\x1b]0;title\aafter", "after"},
	{"clipboard", "\x1b]52;c;aGk=\x1b\\after", "after"},
	{"unfinished string", "\x1b]0;title\nnext", "\nnext"},
	{"device control", "\x1bPq#0\x1b\\x", "x"},
	{"charset", "\x1b(Bx\x1bcy", "xy"},
	{"eight bit", "\u009b2Jx", "2Jx"},
	{"controls", "a\x00\a\b\x7fb", "ab"},
	{"bidi", "a\u202eb\u2066c", "abc"},
	{"invalid", "a\x9b\xffb\xe6\x98", "a\ufffd\ufffdb\ufffd\ufffd"},
	{"escape before text", "\x1b春", "春"},
}

func TestCleanAtEverySplit(t *testing.T) {
	for _, tc := range cleanCases {
		for i := range len(tc.in) + 1 {
			var c Cleaner
			if got := c.Clean(tc.in[:i]) + c.Clean(tc.in[i:]) + c.Flush(); got != tc.want {
				t.Errorf("%s split at %d: got %q, want %q", tc.name, i, got, tc.want)
			}
		}
	}
}

func TestLine(t *testing.T) {
	if got := Line(" a\n\tb\x1b[0m\r\n"); got != "a b" {
		t.Errorf("got %q", got)
	}
}

func TestReveal(t *testing.T) {
	got := Reveal("rm\x1b[8m x\r\u202e\u00a0\u200b\xff\t春\ufffd\n")
	if want := "rm‹1B›[8m x‹0D›‹U+202E›‹U+00A0›‹U+200B›‹FF›\t春\ufffd\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzClean(f *testing.F) {
	for _, tc := range cleanCases {
		f.Add(tc.in, uint(2))
	}
	obeyed := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	f.Fuzz(func(t *testing.T, s string, at uint) {
		for _, out := range []string{Clean(s), Reveal(s)} {
			if !utf8.ValidString(out) || strings.ContainsFunc(out, obeyed) {
				t.Fatalf("%q gives %q", s, out)
			}
		}
		var c Cleaner
		i := at % uint(len(s)+1)
		if got := c.Clean(s[:i]) + c.Clean(s[i:]) + c.Flush(); got != Clean(s) {
			t.Fatalf("%q split at %d gives %q, whole %q", s, i, got, Clean(s))
		}
	})
}
