package plugindir

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestAFileSavedDuringAnUpdateIsKept(t *testing.T) {
	old, folder := t.TempDir(), t.TempDir()
	for dir, files := range map[string]fstest.MapFS{
		old:    {"tool.go": {Data: []byte("old")}, "NOTES.md": {Data: []byte("edited")}, "more/late.md": {Data: []byte("late")}},
		folder: {"tool.go": {Data: []byte("new")}, "NOTES.md": {Data: []byte("stale")}},
	} {
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
	}
	if err := moveFilesSavedMeanwhile(old, folder, map[string][]byte{"tool.go": nil}); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"tool.go": "new", "NOTES.md": "edited", "more/late.md": "late"} {
		if got, err := os.ReadFile(filepath.Join(folder, name)); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
}
