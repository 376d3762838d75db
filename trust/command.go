package trust

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// checkCommand judges each part of a command line, and decides where the line runs.
func (j *judgement) checkCommand(ctx context.Context) {
	read, err := shell.Read(j.req.Access.Command, j.dirs.Workspace, j.dirs.Home)
	if err != nil {
		j.checkUnparsed(err)
	}
	parts := make([]*part, len(read))
	for i := range read {
		parts[i] = &part{Part: read[i], j: j}
		j.forbidPart(parts[i])
		j.checkPartPaths(parts[i])
		j.grant.ReadOnly = j.grant.ReadOnly && parts[i].Kind != shell.Runs
	}
	if j.mode == Full {
		j.grant.Unsandboxed = true
		j.checkIndirectReads(ctx, read, false)
		return
	}
	j.checkDiscards(ctx, parts)
	if j.refusal != nil {
		return
	}

	why := j.whyUnconfined(ctx, parts)
	j.checkIndirectReads(ctx, read, why == "")
	for _, p := range parts {
		for _, path := range p.scratch {
			if why != "" {
				j.checkPartPath(p, path, j.target(path.Name))
			}
		}
		switch {
		case j.grant.Git:
			j.checkWithWritableGit(p)
		case why != "" && j.needsSandbox(p) && !p.allowed(risky):
			j.raise(concern{risky, fmt.Sprintf("runs %s %s", p, why), p.remedy()})
		case why == "" && p.Kind == shell.Runs && !p.allowed(change):
			j.raise(concern{change, fmt.Sprintf("runs %s", p), p.remedy()})
		}
	}
}

// checkUnparsed asks, since the line could do anything. Full mode asks only where
// there is a rule that the line might break.
func (j *judgement) checkUnparsed(err error) {
	j.grant.ReadOnly = false
	c := concern{level: risky, reason: fmt.Sprintf("has a command line that cannot be read (%v)", err)}
	if j.mode == Full && slices.ContainsFunc(j.rules, func(r parsedRule) bool { return r.effect != effectAllow && r.Kind != rule.Tool }) {
		c.level = mustAsk
	}
	j.raise(c)
}

func (j *judgement) forbidPart(p *part) {
	matches := func(r rule.Rule) bool { return slices.ContainsFunc(p.Spellings, r.Match) }
	j.forbid(rule.Shell, p.String(), matches)
	for _, r := range j.rules {
		if r.Kind == rule.Shell && r.effect != effectAllow && !matches(r.Rule) && slices.ContainsFunc(p.Beginnings, r.MayMatch) {
			j.raiseFor(r.guard, concern{level: mustAsk, reason: fmt.Sprintf("%s is not known until it runs, and may match the %s rule %s", p, r.effect, r.cite())})
		}
	}
	for _, host := range p.Hosts {
		j.forbidHost(host)
	}
}

func (j *judgement) checkPartPaths(p *part) {
	for _, path := range p.Paths {
		switch t := j.target(path.Name); {
		case isDevice(t.named):
		case j.mode != Full && isScratch(t) && !j.inside(t):
			p.scratch = append(p.scratch, path)
			if path.Use == shell.Written && p.Text == "" {
				p.Kind, p.Text = shell.Runs, "> "+t.named
			}
		default:
			j.checkPartPath(p, path, t)
		}
	}
}

func (j *judgement) checkPartPath(p *part, path shell.Path, t target) {
	switch path.Use {
	case shell.Named:
		if t.info != nil && t.real != "/" {
			j.checkRead(t, p)
		}
	case shell.Executed:
		j.checkSecret(t, p)
	case shell.Listed:
		j.forbidPath(rule.Read, "reading", t)
		j.checkLocation(t, p)
	case shell.Opened, shell.Searched:
		j.checkRead(t, p)
	case shell.Written:
		if j.checkWrite(t, p); p.Text == "" {
			j.checkEdit(t)
		}
	case shell.Removed:
		j.checkRemove(path.Name, p)
	}
}

// isScratch reports whether a path lies in a part of /tmp that does not exist.
// The sandbox has a /tmp of its own, so a command that uses it leaves nothing.
func isScratch(t target) bool {
	rest, ok := strings.CutPrefix(t.real, "/tmp/")
	top, _, _ := strings.Cut(rest, "/")
	if !ok || t.info != nil {
		return false
	}
	_, err := os.Lstat("/tmp/" + top)
	return errors.Is(err, fs.ErrNotExist)
}

func isDevice(path string) bool {
	name, ok := strings.CutPrefix(path, "/dev/")
	return ok && slices.Contains([]string{"null", "zero", "random", "urandom", "stdin", "stdout", "stderr", "fd/0", "fd/1", "fd/2"}, name)
}

// checkRemove judges deleting or moving a path, and whatever is protected or denied
// below it.
func (j *judgement) checkRemove(name string, p *part) {
	gone := j.target(name)
	gone.real = unfollowed(name)
	j.moves = j.moves || p.Discards == nil
	j.checkWrite(gone, p)
	j.creates = slices.DeleteFunc(j.creates, func(path string) bool { return path == gone.real })
	below := slices.Clone(j.protected())
	for _, r := range j.rules {
		if r.Kind == rule.Write && r.effect != effectAllow {
			below = append(below, strings.TrimSuffix(j.dirs.GlobPath(r.Pattern), "/**"))
		}
	}
	for _, path := range below {
		if path != gone.real && paths.Within(gone.real, path) {
			if t := j.target(path); t.info != nil {
				j.checkWrite(t, p)
			}
		}
	}
}

// unfollowed resolves all of a path but its last name: rm deletes a link and
// not its target, unless a slash follows.
func unfollowed(name string) string {
	dir, base := filepath.Split(name)
	return filepath.Join(paths.Real("/", dir), base)
}

// whyUnconfined sets whether the line runs outside the sandbox. If it does, it returns
// the phrase that tells the user so, and otherwise "".
func (j *judgement) whyUnconfined(ctx context.Context, parts []*part) string {
	j.grant.Unsandboxed = true
	if err := j.sandboxError(j.grant.ReadOnly); err != nil {
		return fmt.Sprintf("with no sandbox (%v)", err)
	}
	if j.gitRunsInSandbox(ctx, parts) {
		j.grant.Unsandboxed, j.grant.Git = false, true
		return ""
	}
	for _, p := range parts {
		if p.Outside != "" && p.Git && j.gitHooks {
			return "outside the sandbox, with the repository's hooks"
		} else if p.Outside != "" {
			return fmt.Sprintf("outside the sandbox, since %s %s", p.subject(len(parts)), p.Outside)
		}
	}
	// A line that only reads and redirects gains nothing by asking to leave.
	if slices.ContainsFunc(parts, func(p *part) bool { return p.unsandboxed || j.req.Access.Unsandboxed && p.Kind == shell.Runs }) {
		return "outside the sandbox"
	}
	// A line that needs the network normally stays in the sandbox, where the proxy asks
	// about each host. It runs outside, with the user's logins and keys, if the user
	// typed it or rules allow all of it. It also does if it needs a direct connection
	// and manual mode asks about it anyway.
	if slices.ContainsFunc(parts, func(p *part) bool { return p.Network }) && !j.gate.opts.Guest {
		direct := slices.ContainsFunc(parts, func(p *part) bool { return p.Network && !p.Proxied })
		if !j.anyUnapproved(parts, risky) || j.req.ByUser || direct && j.mode == Manual && j.anyUnapproved(parts, change) {
			return "outside the sandbox, for the network"
		}
	}
	j.grant.Unsandboxed = false
	return ""
}

// needsSandbox reports whether a part is safe only inside one. Searching a
// folder would reach the secrets that the sandbox masks, and git obeys the
// settings of an untrusted repository.
func (j *judgement) needsSandbox(p *part) bool {
	store := j.gate.opts.Store
	return p.Kind == shell.Runs ||
		p.Git && (store == nil || !store.Trusted()) ||
		slices.ContainsFunc(p.Paths, func(path shell.Path) bool {
			if path.Use != shell.Searched {
				return false
			}
			t := j.target(path.Name)
			return t.info != nil && t.info.IsDir()
		})
}
