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
		for _, piece := range rapid.SliceOf(rapid.SampledFrom([]string{divider, indent, divider[1:], "\n", "a"})).Draw(t, "pieces") {
			b = append(b, piece...)
		}
		return b
	})
	rapid.Check(t, func(t *rapid.T) {
		saved := Text{File: SourceFile, Source: text.Draw(t, "source"), Examples: text.Draw(t, "examples")}
		if back := FromContent(saved.Content()); !back.Equal(saved) {
			t.Fatalf("got back %q", back)
		}
	})
}
