package trust

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
)

// savesNothing is an undo history that has a copy of no file.
type savesNothing struct{}

func (savesNothing) Made(string) bool { return false }

func (savesNothing) Unsaved(_ context.Context, roots []string, found func(string) bool) {
	found(roots[0])
}

func TestAQuestionIsCountedForTheGuardThatRaisedIt(t *testing.T) {
	f := newFixture(t, Auto)
	f.write("large.bin", "broken/.git")
	f.must(os.Truncate(f.path("large.bin"), limits.UndoFileBytes+1))
	var fired []string
	f.gate.opts.Undo, f.gate.opts.Fired = savesNothing{}, func(guard string) { fired = append(fired, guard) }
	for line, want := range map[string]string{
		"rm large.bin":               lossGuard,
		"echo x > large.bin":         lossGuard,
		`mv a.txt "$there"`:          lossGuard,
		"cat .env":                   secretGuard,
		"git -C broken archive HEAD": secretGuard,
		"cat ../outside.txt":         modeGuard,
	} {
		fired = nil
		if f.expect(command(line), "asks"); !slices.Equal(fired, []string{want}) {
			t.Errorf("%s: counted for %q, want %q", line, fired, want)
		}
	}
}
