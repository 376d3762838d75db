package packs

import (
	"os"
	"reflect"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// testdata/catalogue is as "packs index" left it. testdata/installed is the .mentask
// that "packs add catalogue#kit --set url=https://example.org" then wrote.
func TestStoredFormatsOpen(t *testing.T) {
	s := Scope{Dirs: paths.Under(paths.Real("/", t.TempDir()))}
	if err := os.CopyFS(s.Dir(), os.DirFS("testdata/installed")); err != nil {
		t.Fatal(err)
	}
	stored, err := s.Find("kit")
	if err != nil {
		t.Fatal(err)
	}
	p, err := Fetch(t.Context(), Source{Folder: "testdata/catalogue", Member: "kit"}, stored.Settings)
	if err != nil {
		t.Fatal(err)
	}
	p.Source = stored.Source // the catalogue was elsewhere then
	trial, err := Try(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	defer trial.Close()
	if now := trial.record(); !reflect.DeepEqual(stored, now) || !s.Installed(stored, trial) {
		t.Errorf("the pack is not up to date:\nstored %+v\nnow    %+v", stored, now)
	}
	if out, err := s.Remove(stored); err != nil || out.SetAside != "" || exists(s.Dir()) {
		t.Errorf("something is left: %+v, %v", out, err)
	}
}
