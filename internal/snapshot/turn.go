package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/limits"
)

// turn is a turn that is under way and has changed something, or is about to.
// Its history's mutex guards it.
type turn struct {
	*History
	dir           string
	journal       *os.File
	journalLock   *flock.Flock // held on the journal, so that others can tell this turn from a killed one
	stopHeartbeat context.CancelFunc
	callLog       *callLog

	// pack holds both sides of the changes, and blobs finds a content in it.
	pack  *pack
	blobs map[digest]blob

	// calls are the running calls, scope is what they may change, and since is when a
	// call last started or ended.
	calls []*runningCall
	scope scope
	since time.Time
	// held has the state, at that time, of each path that those calls name.
	held tree

	// view is the workspace as it was last seen. It starts as the base, whose
	// contents are in basePack, and is nil if there is none.
	view      tree
	basePack  *pack
	copyTried bool
	// watcher knows which paths of the view may be out of date. Linked are the
	// files that could change through another name, unknown to it.
	watcher *watcher
	linked  []name

	// repositories are those whose HEAD has been noted.
	repositories map[string]bool
	// line is the journal's next line.
	line event
}

func (h *History) newTurn(dir string) *turn {
	return &turn{History: h, dir: dir, blobs: map[digest]blob{}, held: tree{}, repositories: map[string]bool{}}
}

func (h *History) openTurn(ctx context.Context) (t *turn, err error) {
	err = h.locked(ctx, func() error {
		// A killed turn must be compared before this one changes anything. If
		// that fails, undo says so when it comes to that turn.
		_, _ = h.finishKilled()
		staged, err := h.stage()
		if t = h.newTurn(staged); err == nil {
			err = t.create()
		}
		if err != nil {
			t.close()
			os.RemoveAll(staged)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	ctx, t.stopHeartbeat = context.WithCancel(context.Background())
	go t.heartbeat(ctx)
	return t, nil
}

func (t *turn) create() (err error) {
	if t.journal, err = os.OpenFile(filepath.Join(t.dir, journalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	if t.pack, err = openPack(filepath.Join(t.dir, recordPack)); err != nil {
		return err
	}
	if t.callLog, err = t.openCallLog(); err != nil {
		return err
	}
	t.journalLock = flock.New(t.journal.Name(), flock.SetFlag(os.O_WRONLY))
	if err = errors.Join(t.journalLock.Lock(), appendLine(t.journal, event{Label: &t.label, Version: journalVersion})); err == nil {
		t.dir, err = t.publish(t.dir, turnSuffix)
	}
	return err
}

// close closes all that is open. It leaves the turn's folder as it is.
func (t *turn) close() {
	if t.stopHeartbeat != nil {
		t.stopHeartbeat()
	}
	for _, p := range []*pack{t.pack, t.basePack} {
		if p != nil {
			p.file.Close()
		}
	}
	t.watcher.close()
	t.callLog.close()
	t.journal.Close()
	if t.journalLock != nil {
		t.journalLock.Close()
	}
}

// drop deletes a turn that could not be written, and returns what to tell the user.
func (t *turn) drop(cause error) error {
	os.Remove(filepath.Join(t.dir, journalFile)) // first, or another agent would take it for a killed turn
	os.RemoveAll(t.dir)
	return fmt.Errorf("this turn cannot be undone: its record could not be written, and was dropped (%w)", cause)
}

// advance is called whenever a call starts or ends. It attributes what changed since
// the last time to the calls that were running, and prepares for the next ones.
//
// A call is announced in the call log before its files are first read, and its end
// only after they are last read. So every call that overlaps it is noticed.
func (t *turn) advance(ctx context.Context, calls []*runningCall) error {
	next := scopeOf(calls)
	var done []change
	if t.scope.idle() {
		if err := t.callLog.enter(next); err != nil {
			return err
		}
	} else {
		found, err := t.compare()
		if err == nil {
			t.callLog.read()
			err = t.recordChanges(found, t.overlapDoubt)
		}
		if err != nil {
			return err
		}
		t.noteMade(t.line.Changes)
		if !t.scope.Anywhere {
			done = t.line.Changes
		}
	}
	if next.Anywhere && !t.scope.Anywhere {
		if err := t.updateView(ctx); err != nil {
			return err
		}
	}
	if err := t.saveNamedPaths(calls); err != nil {
		return err
	}
	wasIdle := t.scope.idle()
	t.calls, t.scope, t.since = calls, next, time.Now()

	t.line.Running = &next
	if err := t.pack.out.Flush(); err != nil {
		return err
	}
	if err := appendLine(t.journal, t.line); err != nil {
		return err
	}
	if t.line = (event{}); wasIdle {
		return nil
	}
	return t.callLog.announce(next, done)
}

// updateView copies the workspace or, after the first time, rescans it. What changed is
// attributed to no call.
func (t *turn) updateView(ctx context.Context) error {
	if t.copyTried {
		_, err := t.rescan()
		return err
	}
	started, err := time.Now(), t.oversize
	if err == nil {
		err = t.locked(ctx, func() error { return t.copyTree(ctx) })
	}
	if ctx.Err() != nil && err != nil {
		return nil //nolint:nilerr // the call will not run, and the next one tries again
	}
	t.sizeChecked, t.copyTried = true, true
	t.line.Tree, t.line.NoTree = err == nil, err != nil
	if errors.Is(err, errOversize) {
		t.oversize = err
	} else if err != nil {
		t.notify(fmt.Sprintf("Undo may not cover this turn: %v.", err))
	}
	// What someone saved while the copy was being made is not the call's.
	if t.watcher.working() || time.Since(started) > limits.UndoSlowCopy {
		_, err = t.rescan()
		return err
	}
	return nil
}

func (t *turn) copyTree(ctx context.Context) error {
	s := &scanner{History: t.History, watcher: newWatcher(t.bounds.watches)}
	view, err := t.checkpoint(ctx, s, t.dir)
	if err == nil {
		t.basePack, err = openPack(filepath.Join(t.dir, basePack))
	}
	if err != nil {
		s.watcher.close()
		return err
	}
	t.view, t.watcher, t.linked = view, s.watcher, s.linked
	t.removeLeftovers(s.leftovers, t.callLog.aloneAt)
	for _, n := range append(s.repositories, ".") {
		t.noteHead(t.abs(n))
	}
	return nil
}
