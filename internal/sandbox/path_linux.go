package sandbox

import (
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// identity distinguishes a file from another that later took its name. It is zero if
// there is no file.
type identity struct {
	device, inode uint64
	changed       int64
	mode          uint32
}

func identify(path string) identity {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return identity{}
	}
	return identity{st.Dev, st.Ino, st.Ctim.Nano(), st.Mode}
}

func (id identity) exists() bool { return id.mode != 0 }

func (id identity) is(fileType uint32) bool { return id.mode&unix.S_IFMT == fileType }

func canonical(path string) string { return paths.Real("/", path) }

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, path) })
}

// gitFileTarget returns the folder that a regular .git file points to, or "".
func gitFileTarget(path string) string {
	if filepath.Base(path) != ".git" || !identify(path).is(unix.S_IFREG) {
		return ""
	}
	return git.LinkedDir(path)
}

// commonGitDir is gitFileTarget, except that for a linked worktree it returns the main
// repository's git folder, which holds the settings.
func commonGitDir(path string) string {
	target := gitFileTarget(path)
	if above := filepath.Dir(target); filepath.Base(above) == "worktrees" {
		return filepath.Dir(above)
	}
	return target
}

func sortedUnique(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

func sortedPaths(set map[string]identity) []string { return slices.Sorted(maps.Keys(set)) }
