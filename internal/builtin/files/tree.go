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

// nameFilter picks entries by a glob. One without a slash is about the name
// alone, at any depth, and a leading "!" picks the others.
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

func (n nameFilter) picks(path, name string) bool {
	if !n.anchored {
		path = name
	}
	return n.glob == "" || doublestar.MatchUnvalidated(n.glob, path) != n.negated
}

// survey is a walk that leaves out what is ignored or secret, and counts that.
type survey struct {
	// shown leads from the workspace to the folder, and is empty or ends in a slash.
	shown                        string
	ignored, secrets, unreadable atomic.Int64
}

func newSurvey(t *target) *survey {
	if t.name == "." {
		return &survey{}
	}
	return &survey{shown: strings.TrimSuffix(t.name, "/") + "/"}
}

// search calls found, from several goroutines, for the entries that wanted picks.
func (f *Files) search(ctx context.Context, s *survey, t opened, wanted func(*walk.Entry) bool, found func(*walk.Entry)) error {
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

// notes tells what was left out. Ignored paths are worth a word only when
// nothing was found.
func (s *survey) notes(empty bool) (notes []string) {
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
