package plugin

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// If two pairs of files had one content, approving one would approve the other.
func TestContentIsReversible(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	text := rapid.Custom(func(t *rapid.T) (b []byte) {
		for _, piece := range rapid.SliceOf(rapid.SampledFrom([]string{divider, indent, divider[1:], fileDivider, `"a"`, "\n", "a"})).Draw(t, "pieces") {
			b = append(b, piece...)
		}
		return b
	})
	rapid.Check(t, func(t *rapid.T) {
		saved := Text{File: SourceFile, Source: text.Draw(t, "source"), Examples: text.Draw(t, "examples")}
		saved.Files = rapid.MapOf(rapid.SampledFrom([]string{"a", "b c", "\"\n"}), text).Draw(t, "files")
		if back := FromContent(saved.Content()); !back.Equal(saved) {
			t.Fatalf("got back %q", back)
		}
	})
}

// Approvals and histories are stored by the digest of this text, so it may never change.
func TestContentKeepsItsFormat(t *testing.T) {
	text := Text{Source: []byte("package p\r\n"), Examples: []byte("[]\n")}
	const plain = "package p\n\n// examples.json\n//\t[]\n"
	if got := text.Content(); got != plain {
		t.Errorf("without files: %q", got)
	}
	text.Files = map[string][]byte{"b/q.sql": []byte("one\r\ntwo"), "a": nil}
	if got := text.Content(); got != plain+"\n// file \"a\"\n\n// file \"b/q.sql\"\n//\tone\r\n//\ttwo" {
		t.Errorf("with files: %q", got)
	}
}

func TestOriginNeedsAllOfAFormatsText(t *testing.T) {
	v := Version{Text: Text{File: SourceFile}, Code: []byte(`fmt.Errorf("log: %q starts with a dash", name)
fmt.Errorf("line %3d is %.1f%% over: %w", n, share, err)
errors.New("no rows")`)}
	for message, want := range map[string]string{
		`log: "-x" starts with a dash`:     "tool.go:1",
		"line  12 is 3.5% over: limit":     "tool.go:2",
		"reading a.csv: no rows":           "tool.go:3",
		"none.log: No such file":           "",
		"starts with a dash, says a log: ": "",
	} {
		if got := v.Origin(message); got != want {
			t.Errorf("%q comes from %q, want %q", message, got, want)
		}
	}
}
