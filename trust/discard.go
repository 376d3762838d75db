package trust

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// checkDiscards asks before a part would lose uncommitted work, or files that undo could
// not bring back. It asks only if such files exist where the part acts.
func (j *judgement) checkDiscards(ctx context.Context, parts []*part) {
	statuses := map[string]gitStatus{}
	for i, p := range parts {
		if j.refusal != nil || j.mode == ReadOnly || p.Discards == nil && len(p.Paths) == 0 || p.allowedToDiscard() {
			continue
		}
		if p.Discards == nil {
			j.checkOverwritesAndMoves(ctx, p)
			continue
		}
		if lost := j.describeUncommitted(ctx, p.Discards, statuses); lost != "" {
			j.raiseFor(lossGuard, concern{risky, fmt.Sprintf("%s would lose %s", p, lost), p.remedy()})
		} else if lost := j.deletedWithoutCopy(ctx, p, parts[:i]); lost != "" {
			j.raiseFor(lossGuard, concern{risky, fmt.Sprintf("%s would delete %s, which undo may not bring back", p, lost), p.remedy()})
		}
	}
}

// maxFilesNamed is how many files a question names.
const maxFilesNamed = 3

// allowedToDiscard reports whether an allow rule names the destructive command itself,
// as shell(git reset *) does. A broad shell(git *) does not count: its author meant
// commits.
func (p *part) allowedToDiscard() bool {
	return p.j.allowed(rule.Shell, risky, func(r rule.Rule) bool {
		fixed, whole := r.Fixed()
		words := len(strings.Fields(fixed))
		return r.Match(p.Text) && (whole || words > 1 || words == 1 && !p.Git)
	})
}

type gitStatus struct {
	changes []git.Change
	err     error
}

// describeUncommitted describes the uncommitted work that d would lose, or returns ""
// for none. It keeps each repository's status in statuses.
func (j *judgement) describeUncommitted(ctx context.Context, d *shell.Discard, statuses map[string]gitStatus) string {
	if d.Always != "" {
		return d.Always
	}
	var scopes []string
	for _, name := range d.Paths {
		scopes = append(scopes, unfollowed(name))
	}
	if len(scopes) == 0 {
		scopes = append(scopes, git.Root(paths.Real("/", d.Dir)))
	}
	var lost []string
	for _, scope := range scopes {
		root := ""
		if scope != "" {
			root = git.Root(scope)
		}
		if root == "" {
			continue // outside a repository nothing is uncommitted, and undo covers the files
		}
		status, ok := statuses[root]
		if !ok {
			status.changes, status.err = git.Uncommitted(ctx, j.dirs, root)
			statuses[root] = status
		}
		if status.err != nil {
			return fmt.Sprintf("any uncommitted work, which could not be listed (%v)", status.err)
		}
		for _, c := range status.changes {
			if paths.Within(scope, c.Path) && j.loses(d, c) {
				lost = append(lost, j.dirs.Show(c.Path))
			}
		}
	}
	slices.Sort(lost)
	switch lost = slices.Compact(lost); {
	case len(lost) == 0:
		return ""
	case len(lost) > maxFilesNamed:
		return fmt.Sprintf("uncommitted work in %s and %d more", strings.Join(lost[:maxFilesNamed], ", "), len(lost)-maxFilesNamed)
	}
	return "uncommitted work in " + strings.Join(lost, ", ")
}

func (j *judgement) loses(d *shell.Discard, c git.Change) bool {
	if c.Untracked && (!d.Untracked || j.gate.wasMade(c.Path)) || !c.Untracked && !d.Changed {
		return false
	}
	return matchesName(d, c.Path)
}

func matchesName(d *shell.Discard, path string) bool {
	return d.Name == "" || slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		matched, err := filepath.Match(strings.ReplaceAll(d.Name, "[!", "[^"), name)
		return matched || err != nil
	})
}

// wasMade reports whether deleting a new file loses no work of the user's. With no
// undo history to ask, it goes by the paths that allowed calls named.
func (g *Gate) wasMade(path string) bool {
	if g.opts.Undo != nil {
		return g.opts.Undo.Made(path)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for ; path != "/"; path = filepath.Dir(path) {
		if g.made[path] {
			return true
		}
	}
	return false
}

func (g *Gate) noteMade(j *judgement) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, path := range j.creates {
		g.made[path] = true
	}
	if j.moves {
		clear(g.made)
	}
}
