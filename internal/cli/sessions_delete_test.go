package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

func TestDeletingAConversationRemovesOnlyItsOwnFiles(t *testing.T) {
	dirs := paths.Dirs{Workspace: t.TempDir(), Home: t.TempDir()}.WithState(t.TempDir())
	kept := map[string]bool{}
	for _, id := range []string{"deleted", "other"} {
		for _, file := range []string{dirs.Events(id), filepath.Join(dirs.Attachments(id), "1", "shot.png")} {
			kept[file] = id == "other"
			if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(id), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := deleteTraces(dirs, "deleted", nil); err != nil {
		t.Fatal(err)
	}
	for file, want := range kept {
		if _, err := os.Stat(file); (err == nil) != want {
			t.Errorf("%s: want kept = %v, got %v", file, want, err)
		}
	}
}
