package snapshot

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"
)

// difference is a path that was looked at again. It may turn out the same.
type difference struct {
	path          name
	before, after entry
	// named is set if a running call named the path.
	named bool
}

// compare looks again at all that the running calls may have changed, and returns
// what it found in the order of the paths.
func (t *turn) compare() (found []difference, err error) {
	named := coverageOf(t.scope)
	for _, root := range t.scope.Roots {
		if e := t.held[root]; e == nil || e.Kind == opaque {
			continue
		}
		for _, n := range t.below(root) {
			if t.held[n] == nil {
				t.held[n] = &entry{}
			}
		}
	}
	for n, was := range t.held {
		now, err := t.save(n, *was, true)
		if err != nil {
			return nil, err
		}
		now.Ignored = was.Ignored
		found, t.held[n] = append(found, difference{n, *was, now, named.names(n)}), &now
	}
	if t.scope.Anywhere {
		more, err := t.refresh()
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(more, func(d difference) bool { return t.held[d.path] != nil })...)
	}
	slices.SortFunc(found, func(a, b difference) int { return cmp.Compare(a.path, b.path) })
	return found, nil
}

// refresh brings the view up to date. Small files come first, so that it is the
// bulky ones that a turn's budget leaves out.
func (t *turn) refresh() (found []difference, err error) {
	if t.view == nil {
		return nil, nil
	}
	started := time.Now()
	suspects, err := t.suspects()
	if err != nil {
		return nil, err
	}
	for _, n := range slices.SortedFunc(maps.Keys(suspects), func(a, b name) int { return cmp.Compare(suspects[a].Length, suspects[b].Length) }) {
		d := difference{path: n, after: *suspects[n]}
		if was := t.view[n]; was != nil {
			d.before = *was
		}
		if d.after.Kind != absent && d.after.Kind != opaque {
			if d.after, err = t.save(n, d.before, false); err != nil {
				return nil, err
			}
			if d.after.Ignored = suspects[n].Ignored; d.after.Kind != opaque && unsettled(d.after.Changed, started) {
				d.after.Changed = 0 // no stamp matches this, so the file is read next time too
			}
		}
		seen := sighting{n, d.after}
		t.view.set(seen)
		found, t.line.Seen = append(found, d), append(t.line.Seen, seen)
	}
	return found, nil
}

func (t tree) set(s sighting) {
	if t[s.Path] = &s.entry; s.Kind == absent {
		delete(t, s.Path)
	}
}

const (
	movedInReason = "moved in from a place that was not saved"
	jobReason     = "changed between calls, while a background job was running"
)

// attribute adds to the journal's next line what the running calls changed. Doubt
// says why a change may be someone else's.
func (t *turn) attribute(found []difference, doubt func(name) string) error {
	arrivals := t.movedIn(found)
	for _, d := range found {
		n, before, after := d.path, d.before, d.after
		c := change{Path: n, After: after.state, Ignored: !d.named && after.Ignored}
		switch {
		case before.identical(after.state) && (before.Kind != opaque || before.Stamp == after.Stamp):
			continue
		case n.inGit():
			t.uncovered(".git", "undo never touches a repository")
			continue
		case !d.named && t.others.explains(n, before.state, after.state):
			continue
		case before.Kind == opaque || before.Kind == absent && after.Kind == opaque:
			t.uncovered(n, "git-ignored, too large or unreadable")
			continue
		case arrivals[n] && before.Kind == absent:
			if !arrivals[n.parent()] {
				t.uncovered(n, movedInReason)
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
		if c.Before, err = t.own(before); err == nil {
			c.After, err = t.own(after)
		}
		switch {
		case errors.Is(err, errDamaged):
			t.dropBase()
			t.uncovered(n, err.Error())
		case err != nil:
			return err
		default:
			t.line.Changes = append(t.line.Changes, c)
		}
	}
	return nil
}

func (t *turn) uncovered(n name, why string) {
	t.line.Uncovered = append(t.line.Uncovered, uncovered{n, why})
}

// movedIn finds the paths that hold something older than the running calls, which
// came from none of the saved paths. Removing one would destroy the only copy.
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
		if arrivals[d.path.parent()] || !unsettled(born(t.abs(d.path)).UnixNano(), t.since) {
			arrivals[d.path] = true
		}
	}
	return arrivals
}
