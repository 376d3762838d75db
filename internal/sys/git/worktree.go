package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// worktreesSuffix is appended to a repository's path to name the folder that holds its
// worktrees. That folder is outside the repository, so that searches and builds there do
// not find the worktrees.
const worktreesSuffix = ".worktrees"

// Worktree is a second checkout of a repository, on a branch of its own name.
type Worktree struct {
	// Path is its top folder, and GitDir the folder that git keeps for it.
	Path, GitDir string
}

// MainCheckout returns the top folder of the main repository if root is a worktree that
// [OpenWorktree] made, and otherwise "". The repository must point back to the worktree,
// so that an untrusted folder cannot claim to be one.
func MainCheckout(root string) string {
	main, ok := strings.CutSuffix(filepath.Dir(root), worktreesSuffix)
	if !ok {
		return ""
	}
	gitDir := LinkedDir(filepath.Join(root, ".git"))
	if filepath.Dir(gitDir) != filepath.Join(main, ".git", "worktrees") || readPointer(filepath.Join(gitDir, "gitdir"), "") != filepath.Join(root, ".git") {
		return ""
	}
	return main
}

// OpenWorktree returns the worktree name of the repository at root. If there is
// none it makes one, on the branch name, which starts at HEAD unless it exists.
// The filters that the repository's own settings name run only if it is trusted.
func OpenWorktree(ctx context.Context, dirs paths.Dirs, root, name string, trusted bool) (Worktree, error) {
	if _, err := runDirect(ctx, dirs, root, "check-ref-format", "refs/heads/"+name); err != nil || strings.HasPrefix(name, "-") {
		return Worktree{}, fmt.Errorf("%q cannot name a branch", name)
	}
	main := cmp.Or(MainCheckout(root), root)
	path := paths.Real("/", filepath.Join(main+worktreesSuffix, strings.ReplaceAll(name, "/", "~"))) // no branch has a ~ in its name
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := addWorktree(ctx, dirs, root, path, name, trusted); err != nil {
			return Worktree{}, err
		}
	}
	gitDir := LinkedDir(filepath.Join(path, ".git"))
	if gitDir == "" {
		return Worktree{}, fmt.Errorf("%s exists and is no worktree; move it, or choose another name", path)
	}
	return Worktree{path, gitDir}, nil
}

func addWorktree(ctx context.Context, dirs paths.Dirs, root, path, branch string, trusted bool) error {
	if _, err := runDirect(ctx, dirs, root, "rev-parse", "--verify", "--quiet", "HEAD"); err != nil {
		return errors.New("the repository has no commit yet to start a worktree from")
	}
	// Git still has a record of a worktree whose folder the user deleted.
	_, _ = runDirect(ctx, dirs, root, "worktree", "remove", path) // fails in the usual case, where there is no such record
	args := []string{"worktree", "add", "--quiet"}
	if !trusted {
		args = append(args, "--no-checkout")
	}
	if _, err := runDirect(ctx, dirs, root, "show-ref", "--verify", "--quiet", "refs/heads/"+branch); err == nil {
		args = append(args, path, branch)
	} else {
		args = append(args, "-b", branch, path)
	}
	if _, err := runDirect(ctx, dirs, root, args...); err != nil || trusted {
		return err
	}
	_, err := runPrivate(ctx, dirs, path, "read-tree", "--reset", "-u", "HEAD")
	if err != nil { // half a checkout would look as if the other files had been deleted
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}
