package trust

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// gitRunsInSandbox reports whether a line that writes to .git runs in the sandbox, with
// .git writable. Everyday commands do, unless the user typed them or rules allow them
// outside. In a repository with hooks, every command that can do so does, because hooks
// run code that a sandboxed command could have edited.
func (j *judgement) gitRunsInSandbox(ctx context.Context, parts []*part) bool {
	if j.req.Access.Unsandboxed || !slices.ContainsFunc(parts, func(p *part) bool { return p.GitWrite != nil }) {
		return false
	}
	setups, everyday := map[string]git.Setup{}, true
	for _, p := range parts {
		w := p.GitWrite
		if p.unsandboxed || p.Outside != "" && w == nil {
			return false
		} else if w == nil {
			continue
		}
		root := git.Root(paths.Real("/", w.Dir))
		if !j.canOpenGit(root) {
			return false
		}
		setup, known := setups[root]
		if !known {
			setup = git.ReadSetup(ctx, j.dirs, root)
			setups[root] = setup
		}
		j.gitHooks = j.gitHooks || setup.Hooks
		if w.Commits && setup.Signs || w.Fetches && setup.SSH {
			return false // the sandbox hides the user's keys
		}
		if w.Checkout && !paths.Within(j.dirs.Workspace, root) {
			return false // git would move HEAD, and fail to update the files outside the workspace
		}
		everyday = everyday && (w.Everyday || w.OnlyFetches)
	}
	allowedOutside := !j.gate.opts.Guest && (j.req.ByUser || !j.anyUnapproved(parts, risky))
	return j.gitHooks || everyday && !allowedOutside
}

// canOpenGit reports whether the sandbox can make the .git of root writable: root must
// be a repository of the workspace, or a linked worktree. A submodule is neither, since
// its data lies in the protected part of another repository's .git.
func (j *judgement) canOpenGit(root string) bool {
	if root == "" || !paths.Within(j.dirs.Workspace, root) && root != git.Root(j.dirs.Workspace) {
		return false
	}
	own, common := git.Dirs(root)
	_, err := os.Stat(filepath.Join(common, "objects"))
	return err == nil && (own == filepath.Join(root, ".git") && own == common || filepath.Dir(own) == filepath.Join(common, "worktrees"))
}

// checkWithWritableGit judges one part of a line that runs in the sandbox with .git
// writable.
func (j *judgement) checkWithWritableGit(p *part) {
	everyday := shell.EverydayGit()
	isEveryday := p.GitWrite != nil && p.GitWrite.Everyday
	// The saved "git branch *" was for starting a branch, not for deleting one.
	saved := j.sandboxAllows(rule.Shell, func(r rule.Rule) bool {
		return r.Match(p.Text) && (isEveryday || !slices.Contains(everyday, r.Pattern))
	})
	switch {
	case p.Kind != shell.Runs, saved, p.allowed(risky):
	case p.GitWrite != nil && p.GitWrite.OnlyFetches && !j.gitHooks && !j.gate.opts.Guest:
		if !p.allowed(change) {
			j.raise(concern{change, fmt.Sprintf("runs %s", p), p.remedy()})
		}
	case isEveryday:
		reason, covered := fmt.Sprintf("runs %s, which writes to .git (in the sandbox)", p), false
		for _, pattern := range everyday {
			r := rule.Rule{Kind: rule.Shell, Pattern: pattern}
			covered = covered || r.Match(p.Text)
			j.askToOpen(reason, r)
		}
		if !covered {
			j.askToOpen(reason, p.remedy())
		}
	case p.GitWrite != nil:
		j.askToOpen(fmt.Sprintf("runs %s, which writes to .git (in the sandbox)", p), p.exactRemedy())
	default:
		j.askToOpen(fmt.Sprintf("runs %s in a line that may write to .git", p), p.remedy())
	}
}

// anyUnapproved reports whether a part that is safe only in the sandbox lacks an allow rule of that level.
func (j *judgement) anyUnapproved(parts []*part, l level) bool {
	return slices.ContainsFunc(parts, func(p *part) bool { return j.needsSandbox(p) && !p.allowed(l) })
}
