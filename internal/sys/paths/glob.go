package paths

import (
	"os"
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
	dir, rest := d.SplitGlob(Anywhere(glob))
	return matchBelow(strings.ToLower(dir), strings.ToLower(rest), strings.ToLower(path))
}

// Anywhere makes a glob without a slash apply in every folder.
func Anywhere(glob string) string {
	if name := strings.TrimSuffix(glob, "/"); !strings.Contains(name, "/") && name != "~" && name != "." && name != ".." && name != "" {
		return "**/" + name
	}
	return glob
}

// IsRooted reports whether a glob starts at "/" or at the home, and not at the workspace.
func IsRooted(glob string) bool {
	return filepath.IsAbs(glob) || glob == "~" || strings.HasPrefix(glob, "~/")
}

// Matches lists the existing paths that a pattern names in the absolute folder dir.
func Matches(dir, pattern string) (all []string) {
	matches, _ := doublestar.Glob(os.DirFS(dir), OrLiteral(pattern), doublestar.WithNoFollow()) // what cannot be listed cannot be opened
	for _, m := range matches {
		all = append(all, filepath.Join(dir, m))
	}
	return all
}

// SplitGlob splits a glob into the absolute folder before its first wildcard, and the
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
	rel, pattern := strings.TrimPrefix(path[len(dir):], "/"), OrLiteral(pattern)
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
