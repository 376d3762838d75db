package snapshot

import (
	"cmp"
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
		for _, n := range t.listAll(root) {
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
		found, t.held[n] = append(found, difference{n, *was, now, named.covers(n)}), &now
	}
	if t.scope.Anywhere {
		more, err := t.rescan()
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(more, func(d difference) bool { return t.held[d.path] != nil })...)
	}
	slices.SortFunc(found, func(a, b difference) int { return cmp.Compare(a.path, b.path) })
	return found, nil
}

// rescan brings the view up to date, and returns the paths that may have changed. It
// saves small files first, so that the turn's budget leaves out the large ones.
func (t *turn) rescan() (found []difference, err error) {
	if t.view == nil {
		return nil, nil
	}
	started := time.Now()
	candidates, err := t.candidates()
	if err != nil {
		return nil, err
	}
	for _, n := range slices.SortedFunc(maps.Keys(candidates), func(a, b name) int { return cmp.Compare(candidates[a].Length, candidates[b].Length) }) {
		d := difference{path: n, after: *candidates[n]}
		if was := t.view[n]; was != nil {
			d.before = *was
		}
		if d.after.Kind != absent && d.after.Kind != opaque {
			if d.after, err = t.save(n, d.before, false); err != nil {
				return nil, err
			}
			if d.after.Ignored = candidates[n].Ignored; d.after.Kind != opaque && mayBeAfter(d.after.Changed, started) {
				d.after.Changed = 0 // no stamp matches this, so the file is read next time too
			}
		}
		seen := pathEntry{n, d.after}
		t.view.set(seen)
		found, t.line.Seen = append(found, d), append(t.line.Seen, seen)
	}
	return found, nil
}
