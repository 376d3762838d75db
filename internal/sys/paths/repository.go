package paths

import (
	"os"
	"path/filepath"
	"slices"
)

// Repository returns the top folder of the git repository that holds the
// absolute path, or "" if there is none.
func Repository(path string) string {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		}
		if path == filepath.Dir(path) {
			return ""
		}
	}
}

// Projects lists the folders whose settings, plugins and skills apply in the workspace:
// the top of its repository, each folder down from there, and the workspace last. Each
// is d with that folder as its Workspace. A repository that contains the home folder is
// taken for a dotfiles repository, and is not a project.
func (d Dirs) Projects() []Dirs {
	all := []Dirs{d}
	if top := Repository(d.Workspace); top != "" && !Within(top, d.Home) {
		for d.Workspace != top {
			d.Workspace = filepath.Dir(d.Workspace)
			all = append(all, d)
		}
	}
	slices.Reverse(all)
	return all
}

// Above is [Dirs.Projects] without the workspace itself.
func (d Dirs) Above() []Dirs {
	all := d.Projects()
	return all[:len(all)-1]
}
