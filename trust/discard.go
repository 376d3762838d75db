package trust

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// discards asks before a part would lose uncommitted work, or files that undo
// could not bring back, and only if there are such where it acts.
func (j *judgement) discards(ctx context.Context, parts []*part) {
	repositories := map[string]repository{}
	for i, p := range parts {
		if j.refusal != nil || j.mode == ReadOnly || p.Discards == nil && len(p.Paths) == 0 || p.allowedToDiscard() {
			continue
		}
		if p.Discards == nil {
			j.displaces(ctx, p)
			continue
		}
		if lost := j.atStake(ctx, p.Discards, repositories); lost != "" {
			j.raiseFor(lossGuard, concern{risky, fmt.Sprintf("%s would lose %s", p, lost), p.remedy()})
		} else if lost := j.beyondUndo(ctx, p, parts[:i]); lost != "" {
			j.raiseFor(lossGuard, concern{risky, fmt.Sprintf("%s would delete %s, which undo may not bring back", p, lost), p.remedy()})
		}
	}
}

// beyondUndo names the files that a part would delete and undo has no copy of,
// or returns "" for none. Git's own commands spare those, or say so in Always.
func (j *judgement) beyondUndo(ctx context.Context, p *part, earlier []*part) string {
	if p.Git || j.gate.opts.Undo == nil {
		return ""
	}
	var roots []string
	for _, name := range p.Discards.Paths {
		roots = append(roots, unfollowed(name))
	}
	if len(roots) == 0 {
		roots = append(roots, j.dirs.Workspace)
	}
	for _, q := range slices.Backward(earlier) {
		roots = append(roots, q.behindLinks(p.Discards.Paths)...)
		roots = append(roots, q.movesInto(roots)...)
	}
	return j.unsaved(ctx, roots, p.Discards)
}

// displaces asks before a part loses a file without deleting it: by overwriting one
// that is too large to save, or by moving it where it may not outlast the session.
func (j *judgement) displaces(ctx context.Context, p *part) {
	if j.gate.opts.Undo == nil {
		return
	}
	var large []string
	for _, name := range p.Overwrites {
		if t := j.target(name); t.info != nil && t.info.Mode().IsRegular() && t.info.Size() > limits.UndoFileBytes {
			large = append(large, t.real)
		}
	}
	if lost := j.unsaved(ctx, large, &shell.Discard{}); lost != "" {
		j.raise(concern{risky, fmt.Sprintf("would overwrite %s, which undo cannot bring back", lost), p.remedy()})
	}
	if lost := j.unsaved(ctx, p.movesAway(), &shell.Discard{}); lost != "" {
		j.raise(concern{risky, fmt.Sprintf("%s would move %s to a temporary or unknown place, from which undo may not bring it back", p, lost), p.remedy()})
	}
}

// movesAway returns what a part such as mv would move to the sandbox's own /tmp, or
// to a place that is known only at run time.
func (p *part) movesAway() (sources []string) {
	for _, path := range p.Paths {
		switch {
		case path.Use == shell.Removed:
			sources = append(sources, unfollowed(path.Name))
		case path.Use == shell.Written && !slices.Contains(p.scratch, path):
			return nil
		}
	}
	return sources
}

// unsaved names the files at and below roots that d matches and undo has no copy of.
func (j *judgement) unsaved(ctx context.Context, roots []string, d *shell.Discard) string {
	if len(roots) == 0 {
		return ""
	}
	var lost []string
	j.gate.opts.Undo.Unsaved(ctx, roots, func(path string) bool {
		if matchesName(d, path) {
			lost = append(lost, j.dirs.Show(path))
		}
		return len(lost) <= mostNamed
	})
	if len(lost) > mostNamed {
		return strings.Join(lost[:mostNamed], ", ") + " and more"
	}
	return strings.Join(lost, ", ")
}

// behindLinks returns where names will lead through the links that a part such as
// ln makes. Those links are not on the disk yet when the line is judged.
func (p *part) behindLinks(names []string) (reached []string) {
	for _, link := range p.Links {
		at := unfollowed(link.Name)
		if info, err := os.Lstat(at); err == nil && info.IsDir() {
			continue // the link is made inside it
		}
		for _, name := range names {
			// As in unfollowed, a link that is the last name is itself what goes.
			dir, base := filepath.Split(name)
			if rest, ok := strings.CutPrefix(paths.Real("/", dir)+"/", paths.Real("/", at)+"/"); ok {
				if rest += base; strings.ContainsAny(rest, "*?[") {
					rest = ""
				}
				reached = append(reached, paths.Real(filepath.Dir(at), link.Target+"/"+rest))
			}
		}
	}
	return reached
}

// movesInto returns what a part such as mv would move to one of roots, or below it.
func (p *part) movesInto(roots []string) (sources []string) {
	arrives := false
	for _, path := range p.Paths {
		switch name := unfollowed(path.Name); path.Use {
		case shell.Removed:
			sources = append(sources, name)
		case shell.Written:
			arrives = arrives || slices.ContainsFunc(roots, func(root string) bool { return paths.Within(root, name) })
		}
	}
	if !arrives {
		return nil
	}
	return sources
}

// mostNamed is how many files a question names.
const mostNamed = 3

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
	case len(lost) > mostNamed:
		return fmt.Sprintf("uncommitted work in %s and %d more", strings.Join(lost[:mostNamed], ", "), len(lost)-mostNamed)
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
