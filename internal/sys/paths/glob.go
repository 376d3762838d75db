package paths

import (
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MatchGlob reports whether the glob of a rule names the clean absolute path,
// or a folder that holds it. A glob starts at the workspace root, unless it
// begins with "/" or "~/". "*" stays within one name and "**" crosses folders.
func (d Dirs) MatchGlob(glob, path string) bool {
	dir, rest := d.SplitGlob(glob)
	return matchBelow(dir, rest, path)
}

// Covers is [Dirs.MatchGlob] for a rule that forbids, and errs on the wide
// side: it ignores letter case, and a glob without a slash, such as "*.sql",
// applies in every folder of the workspace.
func (d Dirs) Covers(glob, path string) bool {
	if name := strings.TrimSuffix(glob, "/"); !strings.Contains(name, "/") && name != "~" && name != "." && name != ".." && name != "" {
		glob = "**/" + name
	}
	dir, rest := d.SplitGlob(glob)
	return matchBelow(strings.ToLower(dir), strings.ToLower(rest), strings.ToLower(path))
}

// SplitGlob parts a glob into the absolute folder that it starts in and the
// pattern from there on.
func (d Dirs) SplitGlob(glob string) (dir, rest string) {
	dir, rest = d.Workspace, glob
	if glob == "~" || strings.HasPrefix(glob, "~/") {
		dir, rest = d.Home, glob[1:]
	} else if filepath.IsAbs(glob) {
		dir = "/"
	}
	for rest != "" {
		name, after, _ := strings.Cut(rest, "/")
		if strings.ContainsAny(name, `*?[{\`) {
			break
		}
		dir, rest = filepath.Join(dir, name), after
	}
	return dir, strings.TrimSuffix(rest, "/")
}

func matchBelow(dir, pattern, path string) bool {
	if !Within(dir, path) {
		return false
	}
	if pattern == "" || pattern == "**" {
		return true
	}
	rel := strings.TrimPrefix(path[len(dir):], "/")
	return rel != "" && (doublestar.MatchUnvalidated(pattern, rel) || doublestar.MatchUnvalidated(pattern+"/**", rel))
}

// GlobPath spells a glob as an absolute path, wildcards and all.
func (d Dirs) GlobPath(glob string) string {
	dir, rest := d.SplitGlob(glob)
	return filepath.Join(dir, rest)
}

// RealGlob follows the symlinks in the part of a glob before its first wildcard.
func (d Dirs) RealGlob(glob string) string {
	dir, rest := d.SplitGlob(glob)
	if target := Real("/", dir); target != dir && !strings.ContainsAny(target, `*?[{\`) {
		return filepath.Join(target, rest)
	}
	return glob
}
