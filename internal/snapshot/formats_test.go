package snapshot

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// The folders format1 and format2 are histories as the binary of that format left them;
// format1 is the first release's. In a workspace with poem, k, d/draft and link:
// an edit of poem, a command that replaced d and link with new, a command that
// was undone, and one that changed k and was killed.
func TestStoredFormatsStillUndo(t *testing.T) {
	for _, format := range []string{"format1", "format2"} {
		t.Run(format, func(t *testing.T) {
			restore := func() *yard {
				y := newYard(t, `umask 022; echo two >poem; echo new >new; echo changed >k`)
				killed := y.install(format)
				y.adoptOwner(filepath.Join(killed, baseIndex))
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

// The history in format2-conflicts has what format2 lacks. In a repository on the
// branch main, these conversations ran: "plain" edited g and was undone; "contested"
// edited f twice around a user's edit, and was undone over another; "moved" edited h;
// "killed" died while it edited k.
func TestStoredConflictsKeepTheirMeaning(t *testing.T) {
	y := newYard(t, `umask 022; mkdir .git; echo 'ref: refs/heads/main' >.git/HEAD; echo one >f; echo one >g; echo two >h; echo two >k`)
	y.install("format2-conflicts")

	log, err := os.ReadFile(y.callLogPath())
	y.must(err)
	lines := parseLines[announcement](log)
	if !lines[0].Reset || lines[1].From == "" || lines[1].Workspace == "" || lines[1].Scope.Roots[0] != "g" || lines[2].Done[0].Path != "g" {
		t.Errorf("the call log starts with %+v", lines[:3])
	}

	if !y.planned(y.Redo("plain")).Superseded() || y.planned(y.Redo("contested")).Superseded() {
		t.Error("only the plain undo is superseded")
	}
	y.equal(y.undo(), "restored k")
	y.equal(y.clean(y.Redo("contested")), "restored f")
	y.equal(y.sh(`cat k f`), "one\nlater\n")
	y.equal(y.asks("contested", "f").Conflicts[0].Reason, "holds changes made after the turn")
	y.sh(`echo 'ref: refs/heads/topic' >.git/HEAD`)
	y.equal(y.asks("moved", "h").HeadMoved, "HEAD moved from main to topic")
}

// install copies a history from testdata, and returns the folder of its killed turn.
func (y *yard) install(fixture string) (killed string) {
	y.must(os.CopyFS(y.dir, os.DirFS(filepath.Join("testdata", fixture))))
	journals, _ := filepath.Glob(filepath.Join(y.dir, "*", journalFile))
	y.must(os.Chtimes(journals[0], time.Time{}, time.Now().Add(time.Minute))) // git does not keep the time of the kill
	return filepath.Dir(journals[0])
}

// adoptOwner changes the owner in a stored index, which is root, to that of the test's
// files. Otherwise the killed turn would seem to have changed every file's owner.
func (y *yard) adoptOwner(index string) {
	stored, err := readTree(index)
	y.must(err)
	ours, err := y.stateOf("poem", nil)
	y.must(err)
	if was := stored["poem"].Extras; !was.Known || was == ours.Extras {
		return
	}
	for _, e := range stored {
		e.Extras = ours.Extras
	}
	y.must(os.WriteFile(index, encodeTree(stored), 0o600))
}
