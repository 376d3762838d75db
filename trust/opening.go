package trust

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/opening"
	"github.com/mentask-go/mentask/internal/policy/rule"
)

// sandboxRules returns the rules that apply to sandboxed commands.
func (j *judgement) sandboxRules() opening.Set {
	set := opening.Set{Dirs: j.dirs}
	for _, r := range j.rules {
		if r.effect != effectAllow {
			set.Forbid = append(set.Forbid, r.Rule)
		} else if r.opensSandbox && j.mode != ReadOnly {
			set.Allow = append(set.Allow, r.Rule)
		}
	}
	return set
}

// sandboxAllows reports whether one of the allow rules for sandboxed commands matches.
func (j *judgement) sandboxAllows(kind rule.Kind, matches func(rule.Rule) bool) bool {
	return slices.ContainsFunc(j.sandboxRules().Allow, func(r rule.Rule) bool { return r.Kind == kind && matches(r) })
}

// askToOpen raises a concern about opening something to sandboxed commands. If its
// remedy is saved, it allows nothing else that is risky.
func (j *judgement) askToOpen(reason string, remedy rule.Rule) {
	c := concern{risky, reason, remedy}
	if j.forSandbox == nil {
		j.forSandbox = map[concern]bool{}
	}
	j.forSandbox[c] = true
	j.raiseFor(sandboxGuard, c)
}

// checkOpens judges [Request.Opens].
func (j *judgement) checkOpens() {
	wanted, err := rule.Parse(j.req.Opens)
	switch {
	case err != nil:
		j.refuse("%w: %q cannot be opened: %w", ErrRefused, j.req.Opens, err)
	case wanted.Kind == rule.Net:
		j.checkProxiedHost(wanted.Pattern)
	case wanted.Kind == rule.Listen:
		matches := func(r rule.Rule) bool { return r.Match(wanted.Pattern) }
		if j.forbid(rule.Listen, "opening port "+wanted.Pattern, matches); !j.sandboxAllows(rule.Listen, matches) {
			j.askToOpen(fmt.Sprintf("listens on port %s in the sandbox, and a yes lets your browser reach it at localhost:%[1]s", wanted.Pattern), wanted)
		}
	case wanted.Kind == rule.Read:
		j.forbidPath(rule.Read, "reading", j.target(j.dirs.GlobPath(wanted.Pattern)))
		j.askToOpen("could not read "+wanted.Pattern+", which looks secret, and a yes shows it to the next command", wanted)
	case wanted.Kind == rule.Write:
		j.forbidPath(rule.Write, "writing", j.target(j.dirs.GlobPath(wanted.Pattern)))
		j.askToOpen("could not write to "+strings.TrimSuffix(wanted.Pattern, "/**")+", and a yes opens that to the next command", wanted)
	default:
		j.refuse("%w: %q is nothing that the sandbox can open", ErrRefused, j.req.Opens)
	}
}
