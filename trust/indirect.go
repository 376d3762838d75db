package trust

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// checkIndirectReads judges the secret and denied files that a line would show without
// naming them: through git's store, or by searching a folder outside the sandbox.
// An allow rule for the command does not cover those.
func (j *judgement) checkIndirectReads(ctx context.Context, parts []shell.Part, confined bool) {
	forbidsReads := slices.ContainsFunc(j.rules, func(r parsedRule) bool { return r.Kind == rule.Read && r.effect != effectAllow })
	if j.refusal != nil || j.mode == Full && !forbidsReads {
		return
	}
	for _, p := range parts {
		by := &part{Part: p, j: j}
		if p.Content != nil {
			j.checkGitContent(ctx, by, parts)
		}
		for _, path := range p.Paths {
			if t := j.target(path.Name); !confined && path.Use == shell.Searched && t.info != nil && t.info.IsDir() {
				j.checkShownFiles(by, j.hiddenBelow(ctx, t.real), "Use grep_search, which leaves it out, or run this part by itself on other folders")
			}
		}
	}
}

// isHidden reports whether the absolute path is secret, or a rule forbids reading it.
func (j *judgement) isHidden(path string) bool {
	return j.mode != Full && j.isSecret(path) || j.readRule(effectDeny, path) != nil || j.readRule(effectAsk, path) != nil
}

func (j *judgement) readRule(effect, path string) *parsedRule {
	for i, r := range j.rules {
		if r.Kind == rule.Read && r.effect == effect && j.dirs.Covers(r.Pattern, path) {
			return &j.rules[i]
		}
	}
	return nil
}

// checkShownFiles judges files that a part would show as if it had named them. A refusal
// ends with advice, which tells the model what to do instead.
func (j *judgement) checkShownFiles(by *part, files []string, advice string) {
	for _, file := range files {
		if r := j.readRule(effectDeny, file); r != nil {
			j.refuse("%w: %s would show %s, which is denied by the rule %s. %s", ErrRefused, by, j.dirs.Show(file), r.cite(), advice)
			j.refusing = append(j.refusing, r.guard)
			return
		}
		if j.isHidden(file) {
			known := len(j.concerns)
			j.checkSecret(j.target(file), by)
			for i := known; i < len(j.concerns); i++ {
				j.concerns[i].reason += ", through " + by.String()
			}
		}
	}
}

// hiddenBelow lists the secret and forbidden files below dir. Like the sandbox, it skips
// installed packages.
func (j *judgement) hiddenBelow(ctx context.Context, dir string) (found []string) {
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, _ error) error { // its only error is that of ctx, which is recorded below
		switch {
		case ctx.Err() != nil:
			j.refusal = errors.Join(j.refusal, ctx.Err())
			return ctx.Err()
		case e == nil: // the command cannot read it either
		case e.IsDir() && path != dir && slices.Contains([]string{".git", "node_modules", "site-packages"}, e.Name()):
			return fs.SkipDir
		case e.Type().IsRegular() && j.isHidden(path):
			found = append(found, path)
		}
		return nil
	})
	return found
}

// checkGitContent judges the files whose content a git command could print.
func (j *judgement) checkGitContent(ctx context.Context, p *part, line []shell.Part) {
	c := p.Content
	dir := paths.Real("/", c.Dir)
	root := git.Root(dir)
	if root == "" {
		return
	}
	var named []string
	for _, file := range c.Files {
		if !filepath.IsAbs(file) {
			file = filepath.Join(root, file)
		}
		named = append(named, file)
	}
	if len(c.Hashes) > 0 {
		staged, committed, _ := git.Blobs(ctx, j.dirs, root) // where git cannot list them, it cannot show them
		for _, blob := range slices.Concat(staged, committed) {
			if slices.ContainsFunc(c.Hashes, func(start string) bool { return strings.HasPrefix(blob.Hash, start) }) {
				named = append(named, blob.Path)
			}
		}
	}
	j.checkShownFiles(p, named, "Do not try another way to read it")
	if !c.Diffs && !c.Raw {
		return
	}

	args := []string{"--cached"}
	if slices.ContainsFunc(line, func(other shell.Part) bool { return other.Git && other.Kind == shell.Runs }) {
		args = append(args, "--others", "--exclude-standard") // the line may stage them first
	}
	args = append(append(args, "--"), c.Pathspecs...)
	if len(c.Pathspecs) == 0 {
		args = append(args, ":/")
	}
	hides := !c.Raw && shell.HidesInDiffs(line)
	if hides {
		// A repository's own "diff" attribute overrides the one that hides a file.
		args = append(args, ":(top,exclude,attr:!diff)", ":(top,exclude,attr:-diff)")
	}
	files, err := git.Files(ctx, j.dirs, dir, args...)
	if err != nil && !hides {
		j.raiseFor(secretGuard, concern{level: risky, reason: fmt.Sprintf("%s may show secret files, which could not be listed (%v)", p, err)})
	}
	j.checkShownFiles(p, files, "Run it by itself, and name the paths that you need after --")
}
