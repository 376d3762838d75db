package changes

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/internal/limits"
)

// Report says what changed between two scans of the workspace.
type Report struct {
	Files []Change
	// Diff is a unified diff, which only names a file that is empty, large, secret or not text.
	Diff string
	// Unknown, if not nil, says why the changes could not be determined.
	Unknown error
}

// Change is one changed file.
type Change struct {
	// Path is relative to the workspace. Action is "created", "modified" or "deleted".
	Path, Action string
	// Added and Removed count lines. Both are 0 for a file with no diff.
	Added, Removed int
}

// add records a change. before is nil for a new file, and after for a deleted one.
func (r *Report) add(name string, before, after *file) {
	c, from, to := Change{Path: name, Action: "modified"}, "a/"+quoted(name), "b/"+quoted(name)
	switch {
	case before == nil:
		c.Action, from, before = "created", "/dev/null", &file{hasData: true}
	case after == nil:
		c.Action, to, after = "deleted", "/dev/null", &file{hasData: true}
	}
	switch {
	case len(r.Diff) >= limits.PluginDiffFile:
	case !isText(before) || !isText(after) || len(before.data)+len(after.data) == 0:
		r.Diff += fmt.Sprintf("Files %s and %s differ\n", from, to)
	default:
		diff := udiff.Unified(from, to, string(before.data), string(after.data))
		_, hunks, _ := strings.Cut(diff, "\n@@")
		c.Added, c.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
		r.Diff += diff
	}
	r.Files = append(r.Files, c)
}

func isText(f *file) bool { return f.hasData && bytes.IndexByte(f.data, 0) < 0 }

// quoted quotes a name with control characters, so that it cannot add lines to the
// report.
func quoted(name string) string {
	if strconv.CanBackquote(name) {
		return name
	}
	return strconv.Quote(name)
}

// String names the files for a model, and is empty if none changed.
func (r Report) String() string {
	if r.Unknown != nil {
		return fmt.Sprintf("Which files it changed is not known: %v.", r.Unknown)
	}
	if len(r.Files) == 0 {
		return ""
	}
	text := fmt.Sprintf("Files changed (%d):", len(r.Files))
	for i, c := range r.Files {
		if i == limits.PluginDiffNames {
			return text + fmt.Sprintf("\nand %d more", len(r.Files)-i)
		}
		if text += fmt.Sprintf("\n%s %s", c.Action, quoted(c.Path)); c.Added+c.Removed > 0 {
			text += fmt.Sprintf(" +%d -%d", c.Added, c.Removed)
		}
	}
	return text
}
