package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/walk"
)

// candidates returns the paths that may differ from the view, as a scan finds them
// now. With a watcher that costs only as much as there are changes.
func (t *turn) candidates() (tree, error) {
	if touched, complete := t.watcher.take(); complete {
		if candidates, err := t.candidatesAmong(touched); err == nil {
			return candidates, nil
		}
	}
	s := &scanner{History: t.History, earlier: t.view, watcher: t.watcher}
	now, err := s.scan(context.Background())
	if errors.Is(err, errOversize) {
		s = &scanner{History: t.History, earlier: t.view, watcher: t.watcher, knownOnly: true}
		now, err = s.scan(context.Background())
	}
	if errors.Is(err, fs.ErrNotExist) { // the workspace itself is gone
		err = nil
	}
	t.linked = s.linked
	candidates := tree{}
	for n, e := range now {
		if t.view.differs(n, e) {
			candidates[n] = e
		}
	}
	for n := range t.view {
		if now[n] == nil && now.knows(n) {
			candidates[n] = &entry{}
		}
	}
	return candidates, err
}

var errScanAll = errors.New("the watcher's events are not enough")

// partialScan visits only what a watcher has reported.
type partialScan struct {
	scanner
	ignorer *walk.Ignorer
}

// candidatesAmong is [turn.candidates] for the paths that a watcher reported. A path
// that maps to true was created, removed or replaced.
func (t *turn) candidatesAmong(touched map[name]bool) (tree, error) {
	s := &partialScan{scanner{History: t.History, earlier: t.view, watcher: t.watcher, files: int64(len(t.view))}, walk.NewIgnorer(t.opts.Dirs.Workspace)}
	s.start()
	var replaced []name // folders of the view, the highest only
	for _, n := range slices.Sorted(maps.Keys(touched)) {
		// What lies in a new folder has been listed with it, and what lay in a replaced one is gone.
		if parent := t.view[n.parent()]; slices.ContainsFunc(replaced, n.isBelow) || !n.parent().isTop() && (parent == nil || parent.Kind != folder) {
			continue
		}
		was := t.view[n]
		wasFolder := was != nil && was.Kind == folder
		if err := s.add(n, touched[n] || !wasFolder); err != nil {
			return nil, err
		}
		if wasFolder && touched[n] {
			if replaced = append(replaced, n); len(replaced) > limits.UndoMovedFolders {
				return nil, errScanAll
			}
		}
	}
	if len(s.linked) > 0 { // the file's other names have changed too
		return nil, errScanAll
	}
	for _, n := range t.linked {
		var st unix.Stat_t
		if e := t.view[n]; e != nil && s.found[n] == nil && unix.Lstat(t.abs(n), &st) == nil && st.Ctim.Nano() != e.Changed {
			return nil, errScanAll
		}
	}

	candidates := tree{}
	for n, e := range s.found {
		if _, reported := touched[n]; reported || t.view.differs(n, e) {
			candidates[n] = e
		}
	}
	noteIfGone := func(n name) {
		if t.view[n] != nil && s.found[n] == nil {
			candidates[n] = &entry{}
		}
	}
	noteIfGone(gitLog)
	for n := range touched {
		noteIfGone(n)
	}
	if len(replaced) > 0 {
		for n := range t.view {
			if slices.ContainsFunc(replaced, n.isBelow) {
				noteIfGone(n)
			}
		}
	}
	return candidates, nil
}

// add visits a path and, if deep is set, all below it.
func (s *partialScan) add(n name, deep bool) error {
	path := s.abs(n)
	var st unix.Stat_t
	statErr := unix.Lstat(path, &st)
	w := &walk.Entry{Path: string(n), Name: filepath.Base(path)}
	if w.Name == ".git" || errors.Is(statErr, fs.ErrNotExist) {
		return nil
	}
	if st.Mode&unix.S_IFMT == unix.S_IFDIR {
		w.Type = fs.ModeDir
	}
	w.Ignored = s.ignorer.Ignores(w.Path, w.Type.IsDir())
	switch err := s.visit(w, func(into *unix.Stat_t) error { *into = st; return statErr }); {
	case statErr != nil || errors.Is(err, fs.SkipDir):
		return statErr
	case err != nil || !deep:
		return err
	}
	children, err := os.ReadDir(path)
	for _, child := range children {
		if err == nil {
			err = s.add(n+"/"+name(child.Name()), true)
		}
	}
	return err
}
