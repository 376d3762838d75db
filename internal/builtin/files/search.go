package files

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/walk"
)

// nameFilter selects entries by a glob. One without a slash matches the name alone,
// at any depth, and a leading "!" inverts it.
type nameFilter struct {
	glob              string
	negated, anchored bool
}

func newNameFilter(glob string) (nameFilter, error) {
	var n nameFilter
	n.glob, n.negated = strings.CutPrefix(glob, "!")
	n.anchored = strings.Contains(n.glob, "/")
	n.glob = strings.TrimPrefix(n.glob, "./")
	if !doublestar.ValidatePattern(n.glob) {
		return n, fmt.Errorf(`%q is not a valid glob: close each [ and {, or put \ before it`, glob)
	}
	n.glob = paths.OrLiteral(n.glob)
	return n, nil
}

func (n nameFilter) matches(path, name string) bool {
	if !n.anchored {
		path = name
	}
	return n.glob == "" || doublestar.MatchUnvalidated(n.glob, path) != n.negated
}

// searchStats counts the paths that one search of a folder leaves out.
type searchStats struct {
	// shownDir is the folder as results name it. It is empty or ends in a slash.
	shownDir                     string
	ignored, secrets, unreadable atomic.Int64
}

func newSearchStats(t *target) *searchStats {
	if t.name == "." {
		return &searchStats{}
	}
	return &searchStats{shownDir: strings.TrimSuffix(t.name, "/") + "/"}
}

// search calls found, from several goroutines, for each entry that is wanted and is
// neither secret nor ignored.
func (f *Files) search(ctx context.Context, s *searchStats, t opened, wanted func(*walk.Entry) bool, found func(*walk.Entry)) error {
	tree := walk.Tree{Dir: t.file, Path: t.abs, Top: f.opts.Dirs.Workspace, Unreadable: func(string) { s.unreadable.Add(1) }}
	prefix := strings.TrimSuffix(t.abs, "/") + "/"
	tracked := sync.OnceValue(func() func(string) bool { return f.tracked.In(ctx, f.opts.Dirs, t.abs) })
	return tree.Walk(ctx, func(e *walk.Entry) error {
		picked := wanted(e)
		switch {
		case !picked && !e.Type.IsDir():
		case f.opts.Secret(prefix + e.Path):
			s.secrets.Add(1)
			return fs.SkipDir
		case e.Ignored && !tracked()(prefix+e.Path):
			s.ignored.Add(1)
			return fs.SkipDir
		case picked:
			found(e)
		}
		return nil
	})
}

// notes says what was left out. Ignored paths are mentioned only when nothing was
// found.
func (s *searchStats) notes(empty bool) (notes []string) {
	if n := int(s.secrets.Load()); n > 0 {
		notes = append(notes, fmt.Sprintf("[Left out %s.]", count(n, "secret path")))
	}
	if n := int(s.unreadable.Load()); n > 0 {
		notes = append(notes, fmt.Sprintf("[Could not read %s.]", count(n, "path")))
	}
	if n := int(s.ignored.Load()); n > 0 && empty {
		notes = append(notes, fmt.Sprintf("[Left out %s; to look in one, give it as path.]", count(n, "git-ignored path")))
	}
	return notes
}
