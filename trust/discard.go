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

// discards asks before a part would lose uncommitted work, and only if there is
// such work where it acts.
func (j *judgement) discards(ctx context.Context, parts []*part) {
	repositories := map[string]repository{}
	for _, p := range parts {
		if p.Discards == nil || j.refusal != nil || j.mode == ReadOnly || p.allowedToDiscard() {
			continue
		}
		if lost := j.atStake(ctx, p.Discards, repositories); lost != "" {
			j.raise(concern{risky, fmt.Sprintf("%s would lose %s", p, lost), p.remedy()})
		}
	}
}

// allowedToDiscard takes a rule that names the act, as shell(git reset *) does.
// Whoever writes shell(git *) is thinking of commits.
func (p *part) allowedToDiscard() bool {
	return p.j.allowed(rule.Shell, risky, func(r rule.Rule) bool {
		fixed, whole := r.Fixed()
		words := len(strings.Fields(fixed))
		return r.Match(p.Text) && (whole || words > 1 || words == 1 && !p.Git)
	})
}

type repository struct {
	changes []git.Change
	err     error
}

// atStake describes what d would lose, or returns "" for nothing.
func (j *judgement) atStake(ctx context.Context, d *shell.Discard, repositories map[string]repository) string {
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
			continue // with no repository there is no telling; undo covers it
		}
		repo, ok := repositories[root]
		if !ok {
			repo.changes, repo.err = git.Uncommitted(ctx, j.dirs, root)
			repositories[root] = repo
		}
		if repo.err != nil {
			return fmt.Sprintf("any uncommitted work, which could not be listed (%v)", repo.err)
		}
		for _, c := range repo.changes {
			if paths.Within(scope, c.Path) && j.loses(d, c) {
				lost = append(lost, j.dirs.Show(c.Path))
			}
		}
	}
	slices.Sort(lost)
	switch lost = slices.Compact(lost); {
	case len(lost) == 0:
		return ""
	case len(lost) > 3:
		return fmt.Sprintf("uncommitted work in %s and %d more", strings.Join(lost[:3], ", "), len(lost)-3)
	}
	return "uncommitted work in " + strings.Join(lost, ", ")
}

func (j *judgement) loses(d *shell.Discard, c git.Change) bool {
	if c.Untracked && (!d.Untracked || j.gate.wasMade(c.Path)) || !c.Untracked && !d.Changed {
		return false
	}
	return d.Name == "" || slices.ContainsFunc(strings.Split(c.Path, "/"), func(name string) bool {
		matched, err := filepath.Match(strings.ReplaceAll(d.Name, "[!", "[^"), name)
		return matched || err != nil
	})
}

func (g *Gate) wasMade(path string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for ; path != "/"; path = filepath.Dir(path) {
		if g.made[path] {
			return true
		}
	}
	return false
}

func (g *Gate) remember(j *judgement) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, path := range j.creates {
		g.made[path] = true
	}
	if j.moves {
		clear(g.made)
	}
}
