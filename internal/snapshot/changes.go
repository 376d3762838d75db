package snapshot

import "errors"

const (
	movedInReason = "moved in from a place that was not saved"
	jobReason     = "changed between calls, while a background job was running"
)

// recordChanges adds to the journal's next line the differences that the running calls
// made. For each path, doubt says why the change may be someone else's, or returns "".
func (t *turn) recordChanges(found []difference, doubt func(name) string) error {
	arrivals := t.movedIn(found)
	for _, d := range found {
		n, before, after := d.path, d.before, d.after
		c := change{Path: n, After: after.state, Ignored: !d.named && after.Ignored}
		switch {
		case before.identical(after.state) && (before.Kind != opaque || before.Stamp == after.Stamp):
			continue
		case n.inGit():
			t.noteUncovered(".git", "undo never touches a repository")
			continue
		case !d.named && t.callLog.explains(n, before.state, after.state):
			continue
		case before.Kind == opaque || before.Kind == absent && after.Kind == opaque:
			t.noteUncovered(n, "git-ignored, too large or unreadable")
			continue
		case arrivals[n] && before.Kind == absent:
			if !arrivals[n.parent()] {
				t.noteUncovered(n, movedInReason)
			}
			continue
		case t.scope.Background && !d.named:
			if c.Doubt = jobReason; c.Ignored || before.Ignored {
				continue // most likely the job's log
			}
		case arrivals[n]:
			c.Doubt = "was " + movedInReason
		default:
			c.Doubt = doubt(n)
		}
		var err error
		if c.Before, err = t.inTurnPack(before); err == nil {
			c.After, err = t.inTurnPack(after)
		}
		switch {
		case errors.Is(err, errDamaged):
			t.dropBase()
			t.noteUncovered(n, err.Error())
		case err != nil:
			return err
		default:
			t.line.Changes = append(t.line.Changes, c)
		}
	}
	return nil
}

func (t *turn) noteUncovered(n name, why string) {
	t.line.Uncovered = append(t.line.Uncovered, uncovered{n, why})
}

// movedIn finds the files that were moved in from a place that was not saved: they are
// older than the running calls, and have the inode of no saved path. Removing one would
// destroy the only copy.
func (t *turn) movedIn(found []difference) map[name]bool {
	saved, arrivals := map[int64]bool{}, map[name]bool{}
	for _, d := range found {
		if d.before.Kind != absent && d.before.Kind != opaque {
			saved[d.before.Inode] = true
		}
	}
	for _, d := range found {
		if d.named || d.after.Kind == absent || d.after.Kind == opaque || saved[d.after.Inode] {
			continue
		}
		// File systems stamp with a clock that lags by up to a tick.
		if arrivals[d.path.parent()] || !mayBeAfter(createdAt(t.abs(d.path)).UnixNano(), t.since) {
			arrivals[d.path] = true
		}
	}
	return arrivals
}
