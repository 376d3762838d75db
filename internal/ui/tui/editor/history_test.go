package editor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
)

func TestHistoryReturnsToTheDraft(t *testing.T) {
	var h History
	h.Add("new")
	h.Load([]string{"old"})
	var got []string
	for _, by := range []int{1, 1, 1, -1, -1, -1} {
		text, _ := h.Step(by, "draft")
		got = append(got, text)
	}
	if want := []string{"new", "old", "", "new", "draft", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHistoryFileSurvivesDamageAndIsPruned(t *testing.T) {
	f := HistoryFile(filepath.Join(t.TempDir(), "history"))
	var old strings.Builder
	for i := range 2 * limits.PromptHistory {
		fmt.Fprintf(&old, "\"%d\"\n", i)
	}
	if err := os.WriteFile(string(f), []byte(old.String()+"\"cut off\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, prompt := range []string{"a\nb", "c", "a\nb"} {
		if err := f.Append("c1", prompt); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		got := f.Read()
		if len(got) > limits.PromptHistory || !slices.Equal(got[len(got)-3:], []string{"1999", "c", "a\nb"}) {
			t.Fatalf("%d prompts, ending in %q", len(got), got[len(got)-3:])
		}
	}
}

func TestDeletingAConversationsPrompts(t *testing.T) {
	f := HistoryFile(filepath.Join(t.TempDir(), "history.jsonl"))
	const saved = `"older, its own"` + "\n" + `"older, another's"` + "\n" + `{"text":"/review","conversation":"a"}` + "\n"
	err := errors.Join(os.WriteFile(string(f), []byte(saved), 0o600), f.Append("a", "go on"), f.Append("b", "go on"))
	if err = errors.Join(err, f.Delete("a", []string{"older, its own", "go on"})); err != nil {
		t.Fatal(err)
	}
	if got := f.Read(); !slices.Equal(got, []string{"older, another's", "go on"}) {
		t.Errorf("left: %q", got)
	}
}

func TestBothFormatsOfTheHistoryFileOpen(t *testing.T) {
	got := HistoryFile("testdata/history.jsonl").Read()
	if want := []string{"from an older file\nin two lines", "is 1 < 2?"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
