package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// surveyFor is the survey of a process for which its spec opens more than its policy.
func (s *Sandbox) surveyFor(o Opened, p Policy, writable []string) *survey {
	v := s.survey(p, writable)
	if o.Secret != nil {
		for _, path := range keys(v.hidden) {
			if data := s.opts.Dirs.Data; !paths.Within(data, path) && !paths.Within(path, data) {
				v.reveal(path, o.Secret, writable)
			}
		}
	}
	// A plugin could reach saved output only in a workspace that holds it.
	if output := s.opts.Dirs.Output(); o.WithoutOutput || !p.command && p.Read && paths.Within(p.Root, output) {
		v.hideOwn(output)
	}
	for _, dir := range o.Writable {
		for _, name := range []string{".git", ".mcp.json", ".mentask/config.toml", ".mentask/mcp.json"} {
			v.protect(filepath.Join(dir, name), writable)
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

func (v *survey) reveal(path string, secret func(string) Visibility, writable []string) {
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

// withOpened adds to the writable folders. One inside another is left out: as a
// mount of its own it would fail every rename across its edge.
func withOpened(writable []string, o Opened) []string {
	if len(o.Writable)+len(o.Repositories) == 0 {
		return writable
	}
	all := sorted(slices.Concat(writable, o.Writable, o.gitDirs()))
	return slices.DeleteFunc(slices.Clone(all), func(path string) bool { return path == "/" || withinAny(all, filepath.Dir(path)) })
}

// gitDirs lists where git keeps the data of the opened repositories. A linked
// worktree has a folder of its own inside the one that it shares.
func (o Opened) gitDirs() (dirs []string) {
	for _, root := range o.Repositories {
		git := filepath.Join(root, ".git")
		if own := gitFileTarget(git); own != "" {
			dirs = append(dirs, own, gitDirOf(git))
		} else {
			dirs = append(dirs, canonical(git))
		}
	}
	return dirs
}

// gitSettings lists the places in those folders, existing or not, from which
// git takes programs to run or the way to other settings.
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
