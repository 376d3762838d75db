package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// finishKilled records the turns whose agents died, and returns the folders of
// those that are still running.
func (h *History) finishKilled() (running []string, err error) {
	for _, dir := range h.recordDirs(turnSuffix) {
		journal, lockErr := tryLock(filepath.Join(dir, journalFile))
		if errors.Is(lockErr, errLocked) {
			running = append(running, dir)
		}
		if lockErr != nil {
			continue
		}
		info, statErr := journal.Stat()
		if err = errors.Join(err, statErr); statErr == nil {
			err = errors.Join(err, h.finish(dir, info.ModTime()))
		}
		journal.Close()
	}
	return running, err
}

// killedTurn is a turn as its journal left it.
type killedTurn struct {
	*turn
	died time.Time
	// gone and overlapped are what the heartbeat noted about its last calls.
	gone       map[name]bool
	overlapped bool
	// newFolders marks the folders that were made or replaced since the calls began.
	newFolders map[name]bool
}

// missingLine works out the journal line that a killed agent did not get to write.
func (h *History) missingLine(dir string, events []event, died time.Time) (line event, err error) {
	k := &killedTurn{turn: h.newTurn(dir), died: died, gone: map[name]bool{}, newFolders: map[name]bool{}}
	defer k.close()
	if k.replay(events); k.scope.idle() {
		return event{}, nil
	}
	if k.pack, err = openPack(filepath.Join(dir, recordPack)); err != nil {
		return line, err
	}
	if k.basePack, err = openPack(filepath.Join(dir, basePack)); err != nil {
		return line, err
	}
	alone, size := h.aloneNow(), k.pack.size
	for _, root := range k.scope.Roots {
		h.cleaned.Delete(filepath.Dir(h.abs(root)))
		h.removeLeftoversIn(alone, filepath.Dir(h.abs(root)), h.abs(root))
	}
	found, err := k.compare()
	for _, d := range found {
		k.newFolders[d.path] = d.after.Kind == folder && (d.before.Kind != folder || d.before.Inode != d.after.Inode)
	}
	if err == nil {
		err = errors.Join(k.recordChanges(found, k.doubt), k.pack.out.Flush())
	}
	if err != nil {
		_ = os.Truncate(k.pack.file.Name(), size) // the disk may be full; the next try starts afresh
	}
	return k.line, err
}

func (k *killedTurn) replay(events []event) {
	version := 0
	for _, e := range events {
		if e.Label != nil {
			version, k.since = e.Version, e.Label.Started
		}
		if e.Tree {
			var err error
			if k.view, err = readTree(filepath.Join(k.dir, baseIndex)); err != nil {
				k.noteUncovered(".", "what commands changed: the copy of the workspace is damaged")
			}
		}
		switch {
		case version < journalVersion:
			k.replayVersion1(e)
		case e.Running != nil:
			k.scope, k.held, k.gone = *e.Running, tree{}, map[name]bool{}
			k.overlapped = k.overlapped && !k.scope.idle()
		}
		for _, s := range e.Held {
			k.held[s.Path] = &s.entry
		}
		for _, s := range e.Seen {
			if k.view != nil {
				k.view.set(s)
			}
		}
		for _, n := range e.Gone {
			k.gone[n] = true
		}
		k.overlapped = k.overlapped || e.Overlapped
	}
}

// replayVersion1 treats a whole turn as one call, since a version 1 journal does not say
// when calls ended. The earliest known state of a path counts.
func (k *killedTurn) replayVersion1(e event) {
	k.scope.Anywhere = k.scope.Anywhere || e.Tree
	if e.Path == "" || k.held[e.Path] != nil || k.view != nil && k.view.knows(e.Path) {
		return
	}
	if k.held[e.Path] = (&entry{state: e.Before, Local: true}); e.Named {
		k.scope.Roots = append(k.scope.Roots, e.Path)
	}
}

// doubt says why a path's change may not be the turn's. It returns "" only for a change
// that is known to have happened while the agent was alive.
func (k *killedTurn) doubt(n name) string {
	const reason = "may have changed after the agent was killed"
	if k.overlapped {
		return overlapReason
	}
	// The path's own ctime decides or, if it is gone, that of the nearest folder. A
	// folder that was moved here brought its files along with their old times.
	decided := false
	for at := n; ; at = at.parent() {
		var st unix.Stat_t
		switch missing := unix.Lstat(k.abs(at), &st) != nil; {
		case missing && k.gone[at]:
			return ""
		case missing:
		case (!decided || k.newFolders[at]) && mayBeAfter(st.Ctim.Nano(), k.died):
			return reason
		default:
			decided = true
		}
		if at.isTop() {
			return ""
		}
	}
}
