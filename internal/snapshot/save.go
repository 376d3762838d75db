package snapshot

import (
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// saveNamedPaths saves the paths that new calls name or endanger, and forgets those of
// calls that ended.
func (t *turn) saveNamedPaths(calls []*runningCall) error {
	named, held := coverageOf(scopeOf(calls)), tree{}
	for n, e := range t.held {
		if named.covers(n) {
			held[n] = e
		}
	}
	for _, c := range calls {
		var fresh []name
		if !c.started {
			for _, root := range c.Roots {
				t.removeLeftoversIn(t.callLog.aloneAt, filepath.Dir(t.abs(root)), t.abs(root))
				t.noteHead(t.abs(root))
				fresh = slices.Concat(fresh, t.listAll(root), t.missingAbove(root))
			}
			c.started, c.savedEndangered = true, t.smallEndangered(c.endangered, t.view)
		}
		for _, n := range slices.Concat(fresh, c.savedEndangered) {
			if held[n] == nil {
				held[n] = t.held[n]
			}
			if held[n] == nil {
				e, err := t.save(n, entry{}, true)
				if err != nil {
					return err
				}
				e.Ignored = !named.covers(n) && t.view != nil && !filepath.IsAbs(string(n))
				held[n] = &e
			}
		}
	}
	t.held = held
	for n, e := range held {
		t.line.Held = append(t.line.Held, pathEntry{n, *e})
	}
	return nil
}

// listAll lists a path and, if it is a folder, what is in it.
func (h *History) listAll(n name) []name {
	if names, _ := h.list(h.abs(n), math.MaxInt); len(names) > 0 {
		return names
	}
	return []name{n}
}

// list names what exists at and below a path, outside any ".git", and adds up the
// sizes. It stops once it has more than limit names.
func (h *History) list(root string, limit int) (names []name, size int64) {
	_ = filepath.Walk(root, func(path string, info fs.FileInfo, _ error) error { // what cannot be listed cannot be saved
		switch n := h.name(path); {
		case len(names) > limit:
			return filepath.SkipAll
		case info == nil || isTemporary(info.Name()) && path != root:
		case !n.inGit():
			names, size = append(names, n), size+info.Size()
		case info.IsDir():
			return filepath.SkipDir
		}
		return nil
	})
	return names, size
}

func (h *History) missingAbove(n name) (names []name) {
	for n = n.parent(); !n.isTop() && !exists(h.abs(n)); n = n.parent() {
		names = append(names, n)
	}
	return names
}

// smallEndangered lists the files at and below the endangered paths that view leaves
// out, as far as they are few and small enough to save quickly. It skips build output.
func (h *History) smallEndangered(endangered []string, view tree) (names []name) {
	var total int64
	for _, path := range endangered {
		n := h.name(path)
		if n.isTop() || view != nil && (view.knows(n) || h.inBuildOutput(n, view.nearestEntry(n))) {
			continue
		}
		found, size := h.list(path, limits.UndoRescuedFiles-len(names))
		if len(names)+len(found) <= limits.UndoRescuedFiles && total+size <= h.bounds.fileBytes {
			names, total = append(names, found...), total+size
		}
	}
	return names
}

// save returns the entry for a path. It adds the content to the turn's pack, unless the
// pack or was has it already. A file that no call named must fit the turn's budget, or
// it is opaque.
func (t *turn) save(n name, was entry, named bool) (e entry, err error) {
	var st unix.Stat_t
	if unix.Lstat(t.abs(n), &st) == nil {
		e.Stamp = textfile.StampFrom(&st)
	}
	if e.Kind = opaque; n.inGit() {
		return e, nil
	}
	// Hash first, to avoid storing a content twice. That is cheap for a small file, and
	// likely to pay for a large one whose size is unchanged.
	if e.Length <= t.bounds.smallBytes || e.Length == was.Size {
		if e.state, err = t.stateOf(n, nil); err != nil || !e.hasContent() {
			return e, err
		}
		if b, saved := t.blobs[e.Sum]; saved {
			e.blob, e.Local = b, true
			return e, nil
		}
		if was.hasContent() && was.Sum == e.Sum && !named {
			e.blob, e.Local = was.blob, was.Local
			return e, nil
		}
	}
	budget := t.bounds.turnBytes
	if e.Length <= t.bounds.smallBytes {
		budget *= 2
	}
	if !named && t.pack.size+e.Length > budget && st.Mode&unix.S_IFMT == unix.S_IFREG {
		return entry{state: state{Kind: opaque}, Stamp: e.Stamp}, nil
	}
	if e.state, err = t.stateOf(n, t.pack); err == nil && e.hasContent() {
		t.blobs[e.Sum], e.Local = e.blob, true
	}
	return e, err
}

// inTurnPack returns an entry's state with its content in the turn's pack.
func (t *turn) inTurnPack(e entry) (s state, err error) {
	if !e.hasContent() || e.Local {
		return e.state, nil
	}
	if b, saved := t.blobs[e.Sum]; saved {
		e.blob = b
		return e.state, nil
	}
	if s, err = t.pack.copyFrom(t.basePack, e.state); err == nil {
		t.blobs[s.Sum] = s.blob
	}
	return s, err
}
