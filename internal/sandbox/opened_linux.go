package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// findRestrictions returns the restrictions of a policy, adjusted for what o opens.
func (s *Sandbox) findRestrictions(o Opened, p Policy, writable []string) *restrictions {
	v := s.policyRestrictions(p, writable)
	if o.Secret != nil {
		for _, path := range sortedPaths(v.hidden) {
			if data := s.opts.Dirs.Data; !paths.Within(data, path) && !paths.Within(path, data) {
				v.reveal(path, o.Secret, writable)
			}
		}
	}
	// A plugin could reach saved output only in a workspace that holds it.
	if output := s.opts.Dirs.Output(); o.WithoutOutput || !p.command && p.Read && paths.Within(p.Root, output) {
		v.hideOwnFolder(output)
	}
	for _, dir := range o.Writable {
		for _, path := range paths.ProtectedIn(dir) {
			v.protect(path, writable)
		}
	}
	for _, dir := range o.gitDirs() {
		delete(v.protected, dir)
	}
	for _, path := range o.gitSettings() {
		v.protect(path, writable)
	}
	return v
}

// reveal gives a hidden path the visibility that secret chooses for it.
func (v *restrictions) reveal(path string, secret func(string) Visibility, writable []string) {
	switch secret(path) {
	case Hidden:
		v.hidden[path] = identify(path)
	case InParts:
		entries, err := os.ReadDir(path)
		if v.hidden[path] = identify(path); err != nil {
			return
		}
		delete(v.hidden, path)
		v.protect(path, writable)
		for _, e := range entries {
			v.reveal(filepath.Join(path, e.Name()), secret, writable)
		}
	case Readable:
		delete(v.hidden, path)
		v.protect(path, writable)
	case Ordinary:
		delete(v.hidden, path)
	}
}

// withOpened adds the folders that o opens to writable. It leaves out a folder that lies
// inside another, because a rename across the edge of a separate mount would fail.
func withOpened(writable []string, o Opened) []string {
	if len(o.Writable)+len(o.Repositories) == 0 {
		return writable
	}
	all := sortedUnique(slices.Concat(writable, o.Writable, o.gitDirs()))
	return slices.DeleteFunc(slices.Clone(all), func(path string) bool { return path == "/" || withinAny(all, filepath.Dir(path)) })
}

// gitDirs lists where git keeps the data of the opened repositories. A linked
// worktree has a folder of its own inside the one that it shares.
func (o Opened) gitDirs() (dirs []string) {
	for _, root := range o.Repositories {
		dotGit := filepath.Join(root, ".git")
		if own := gitFileTarget(dotGit); own != "" {
			dirs = append(dirs, own, commonGitDir(dotGit))
		} else {
			dirs = append(dirs, canonical(dotGit))
		}
	}
	return dirs
}

// gitSettings lists the paths in the opened git folders, existing or not, that can make
// git run a program or read other settings.
func (o Opened) gitSettings() (list []string) {
	dirs := o.gitDirs()
	for _, dir := range dirs {
		for _, name := range []string{"config", "config.worktree", "hooks", "commondir", "gitdir", "modules", "remotes", "branches"} {
			list = append(list, filepath.Join(dir, name))
		}
		worktrees, _ := os.ReadDir(filepath.Join(dir, "worktrees")) // most have none
		for _, e := range worktrees {
			if path := filepath.Join(dir, "worktrees", e.Name()); !slices.Contains(dirs, path) {
				list = append(list, path)
			}
		}
	}
	return list
}
