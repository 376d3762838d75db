package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Dirs returns where the repository at root keeps its HEAD, and where its objects
// and settings. They differ for a linked worktree.
func Dirs(root string) (own, common string) {
	own = filepath.Join(root, ".git")
	if link, err := textfile.Read(own); err == nil {
		own = paths.Real(root, strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	}
	if link, err := textfile.Read(filepath.Join(own, "commondir")); err == nil {
		return own, paths.Real(own, strings.TrimSpace(string(link)))
	}
	return own, own
}

// Commit returns the hash of HEAD in the repository at root, or "" if there is no
// commit. It starts git only where the branch has no file of its own.
func Commit(ctx context.Context, dirs paths.Dirs, root string) string {
	own, common := Dirs(root)
	head, _ := textfile.Read(filepath.Join(own, "HEAD")) // then git is asked
	if ref, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "); ok {
		head, _ = textfile.Read(filepath.Join(common, ref)) // then git is asked
	}
	if hash := strings.TrimSpace(string(head)); hash != "" && strings.Trim(hash, "0123456789abcdef") == "" {
		return hash
	}
	ctx, cancel := context.WithTimeout(ctx, limits.GitTimeout)
	defer cancel()
	hash, _ := run(ctx, root, userEnv(dirs), "rev-parse", "--verify", "--quiet", "HEAD") // it fails before the first commit
	return strings.TrimSpace(string(hash))
}

// Setup is what decides whether a repository's git commands belong in the sandbox.
type Setup struct {
	// Hooks is set if git may run any.
	Hooks bool
	// Signs is set if commits or tags need the user's key.
	Signs bool
	// SSH is set if a remote is reached by something else than HTTP or a path.
	SSH bool
}

// ReadSetup reads the user's settings and those of the repository at root. It runs
// nothing that they name.
func ReadSetup(ctx context.Context, dirs paths.Dirs, root string) (s Setup) {
	ctx, cancel := context.WithTimeout(ctx, limits.GitTimeout)
	defer cancel()
	// It fails when nothing matches.
	out, _ := run(ctx, root, userEnv(dirs), "config", "-z", "--get-regexp", `^(core\.hookspath|hook\..*\.command|commit\.gpgsign|remote\..*\.url)$`)
	for entry := range strings.SplitSeq(string(out), "\x00") {
		switch name, value, _ := strings.Cut(entry, "\n"); {
		case name == "core.hookspath", strings.HasPrefix(name, "hook."):
			s.Hooks = s.Hooks || value != os.DevNull
		case name == "commit.gpgsign":
			s.Signs = !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value))
		case strings.Contains(value, ":") && !strings.HasPrefix(value, "http") && !strings.HasPrefix(value, "file:"):
			s.SSH = true
		}
	}
	_, common := Dirs(root)
	hooks, _ := os.ReadDir(filepath.Join(common, "hooks")) // there may be none
	s.Hooks = s.Hooks || slices.ContainsFunc(hooks, func(e os.DirEntry) bool { return !strings.HasSuffix(e.Name(), ".sample") })
	return s
}

// UserExcludes returns the content of the ignore file that the settings name for
// the repository at root, if there is one.
func UserExcludes(ctx context.Context, dirs paths.Dirs, root string) []byte {
	ctx, cancel := context.WithTimeout(ctx, limits.GitTimeout)
	defer cancel()
	standard := filepath.Join(filepath.Dir(dirs.Config), "git", "ignore")
	name, _ := run(ctx, root, userEnv(dirs), "config", "--path", "--default", standard, "--get", "core.excludesFile") // then no file is read
	path := paths.Real(root, strings.TrimSpace(string(name)))
	if dirs.Secrets().Match(path) {
		return nil
	}
	data, _ := textfile.ReadBytes(path) // most users have none
	return data
}
