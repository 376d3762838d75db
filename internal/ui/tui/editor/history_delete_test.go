package editor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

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
