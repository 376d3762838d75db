package snapshot

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Each folder in testdata is a history as the binary of that format left it;
// format1 is the first release's. In a workspace with poem, k, d/draft and link:
// an edit of poem, a command that replaced d and link with new, a command that
// was undone, and one that changed k and was killed.
func TestStoredFormatsStillUndo(t *testing.T) {
	for _, format := range []string{"format1", "format2"} {
		t.Run(format, func(t *testing.T) {
			restore := func() *yard {
				y := newYard(t, `umask 022; echo two >poem; echo new >new; echo changed >k`)
				y.must(os.CopyFS(y.dir, os.DirFS(filepath.Join("testdata", format))))
				journals, _ := filepath.Glob(filepath.Join(y.dir, "*", journalFile))
				y.must(os.Chtimes(journals[0], time.Time{}, time.Now().Add(time.Minute))) // git does not keep the time of the kill
				return y
			}
			y := restore()
			y.equal(y.undo(), "restored k")
			y.equal(y.undo(), "restored d/draft, restored link, removed new")
			y.equal(y.undo(), "restored poem")
			y.equal(y.sh(`cat k d/draft link`), "kept\ndraft\none\n")

			y = restore()
			y.equal(y.redo(), "restored poem")
			y.commandTurn(`rm poem`)
			y.equal(y.undo(), "restored poem")
			y.equal(y.sh(`cat poem`), "three\n")
		})
	}
}
