package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/walk"
)

// Made reports whether the file at an absolute path holds only this session's
// work: its calls created it, and nobody has changed it since.
func (h *History) Made(path string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.isMade(h.name(path))
}

func (h *History) isMade(n name) bool {
	left, made := h.made[n]
	if !made {
		return false
	}
	now, err := h.stateOf(n, nil)
	return err == nil && now.same(left)
}

// noteMade updates the files that this session made. If the same changes also removed
// someone else's file, no new file counts, since it may be that file under another name.
func (h *History) noteMade(changes []change) {
	wasOurs := func(c change) bool { left, made := h.made[c.Path]; return made && left.same(c.Before) }
	moves := slices.ContainsFunc(changes, func(c change) bool { return c.Before.hasContent() && !c.After.hasContent() && !wasOurs(c) })
	for _, c := range changes {
		if c.After.hasContent() && c.Doubt == "" && !moves && (c.Before.Kind == absent || wasOurs(c)) {
			h.made[c.Path] = c.After
		} else {
			delete(h.made, c.Path)
		}
	}
}

// Unsaved calls found with the files at and below absolute paths that undo might
// not bring back if a command deleted them, until that returns false. It leaves
// out known build output, and what this session made.
func (h *History) Unsaved(ctx context.Context, roots []string, found func(path string) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	u := &unsavedSearch{History: h, ignorer: walk.NewIgnorer(h.opts.Dirs.Workspace), savedAnyway: map[name]bool{}}
	for _, n := range h.smallEndangered(roots, nil) {
		u.savedAnyway[n] = true
	}
	more := true
	for _, root := range roots {
		// An error leaves a folder unlisted, and a command cannot empty that either.
		_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, _ error) error {
			if !more || d == nil || ctx.Err() != nil {
				return fs.SkipAll
			}
			lost, enter := u.visit(ctx, h.name(path), d)
			if lost {
				more = found(path)
			}
			if d.IsDir() && !enter {
				return fs.SkipDir
			}
			return nil
		})
	}
}

type unsavedSearch struct {
	*History
	ignorer *walk.Ignorer
	// savedAnyway is what will be saved for the command even with no copy of the workspace.
	savedAnyway map[name]bool
	// measured is set once tooLarge says whether the workspace cannot be copied.
	measured, tooLarge bool
}

func (u *unsavedSearch) visit(ctx context.Context, n name, d fs.DirEntry) (lost, enter bool) {
	if d.Name() == ".git" {
		return d.IsDir() && n != ".git", false // the workspace's own is protected anyway
	}
	inside := paths.Within(u.opts.Dirs.Workspace, u.abs(n))
	var topIgnored name
	for at, isDir := n, d.IsDir(); inside && !at.isTop() && u.ignorer.Ignores(string(at), isDir); at, isDir = at.parent(), true {
		topIgnored = at
	}
	if u.inBuildOutput(n, topIgnored) {
		return false, false
	}
	info, err := d.Info()
	switch {
	case err != nil || !info.Mode().IsRegular() || u.isMade(n):
		return false, true
	case info.Size() > u.bounds.fileBytes, topIgnored != "" && (topIgnored != n || info.Size() > limits.UndoIgnoredBytes):
		return true, false
	}
	return !u.savedAnyway[n] && (!inside || !u.copied(ctx, n)), false
}

// copied reports whether the workspace's copy will take in a path of ordinary size.
func (u *unsavedSearch) copied(ctx context.Context, n name) bool {
	if t := u.turn; t != nil && t.copyTried {
		return t.view != nil && t.view.knows(n)
	}
	if !u.measured && u.oversize == nil {
		_, err := (&scanner{History: u.History}).scan(ctx)
		u.measured, u.tooLarge = true, errors.Is(err, errOversize)
	}
	return !u.tooLarge && u.oversize == nil && !u.dropped
}
