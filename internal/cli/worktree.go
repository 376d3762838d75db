package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/trust"
)

// enterWorktree changes the workspace to the worktree that --worktree names. A command
// that runs a conversation also locks it. A worktree is never removed.
func (e *env) enterWorktree(cmd *cobra.Command) error {
	dirs, err := e.dirs()
	if err != nil {
		return err
	}
	root := git.Root(dirs.Workspace)
	if root == "" {
		return fmt.Errorf("--worktree needs a git repository, and %s is in none", dirs.Workspace)
	}
	trusted := trust.NewStore(dirs.TrustFile(), dirs.Workspace, e.opts.Trust).Trusted()
	tree, err := git.OpenWorktree(cmd.Context(), dirs, root, e.worktree, trusted)
	if err != nil {
		return fmt.Errorf("--worktree: %w", err)
	}
	e.dir = filepath.Join(tree.Path, strings.TrimPrefix(dirs.Workspace, root))
	if !slices.Contains([]string{"mentask", "mentask run", "mentask serve"}, cmd.CommandPath()) {
		return nil
	}
	lock := flock.New(filepath.Join(tree.GitDir, "mentask.lock"))
	if held, err := lock.TryLock(); err != nil {
		return err
	} else if !held {
		return fmt.Errorf("another conversation is working in the worktree %s; choose another name", e.worktree)
	}
	e.leaveWorktree = func() {
		lock.Close()
		fmt.Fprintln(e.stderr, termtext.Line("The worktree stays in "+tree.Path+`. Once its branch is merged, "git worktree remove" deletes it.`))
	}
	return nil
}
