package trust

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/opening"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
)

// opened is what the rules open to sandboxed commands.
func (j *judgement) opened() opening.Set {
	set := opening.Set{Dirs: j.dirs}
	for _, r := range j.rules {
		if r.effect != "allow" {
			set.Forbid = append(set.Forbid, r.Rule)
		} else if r.reachesCommands && j.mode != ReadOnly {
			set.Allow = append(set.Allow, r.Rule)
		}
	}
	return set
}

// opens reports whether a rule that reaches commands allows something.
func (j *judgement) opens(kind rule.Kind, matches func(rule.Rule) bool) bool {
	return slices.ContainsFunc(j.opened().Allow, func(r rule.Rule) bool { return r.Kind == kind && matches(r) })
}

// askToOpen raises a concern whose remedy opens something to sandboxed commands,
// and allows nothing else that is risky.
func (j *judgement) askToOpen(reason string, remedy rule.Rule) {
	c := concern{risky, reason, remedy}
	if j.forSandbox == nil {
		j.forSandbox = map[concern]bool{}
	}
	j.forSandbox[c] = true
	j.raiseFor(sandboxGuard, c)
}

// opening judges [Request.Opens].
func (j *judgement) opening() {
	wanted, err := rule.Parse(j.req.Opens)
	switch {
	case err != nil:
		j.refuse("%w: %q cannot be opened: %w", ErrRefused, j.req.Opens, err)
	case wanted.Kind == rule.Net:
		j.commandHost(wanted.Pattern)
	case wanted.Kind == rule.Listen:
		matches := func(r rule.Rule) bool { return r.Match(wanted.Pattern) }
		if j.forbid(rule.Listen, "opening port "+wanted.Pattern, matches); !j.opens(rule.Listen, matches) {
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

// commandHost judges a connection through the sandbox's proxy. A private address
// needs a rule that names it, and the machine's loopback one that names the port.
func (j *judgement) commandHost(address string) {
	t, err := proxy.ParseTarget(address)
	if err != nil {
		j.refuse("%w: %w", ErrRefused, err)
		return
	}
	j.forbidHost(address)
	behind := ""
	if hosts := j.req.Access.Hosts; len(hosts) > 0 && hostName(hosts[0]) != t.Host {
		behind = ", the address of " + hostName(hosts[0])
	}
	switch {
	case t.Loopback:
		j.forbid(rule.Net, address, func(r rule.Rule) bool {
			return slices.ContainsFunc(opening.LoopbackSpellings(t.Port), func(text string) bool { return matchFold(r, text) })
		})
		exact := rule.Exactly(rule.Net, address)
		if t.Host == "localhost" || t.Host == "::1" {
			exact.Pattern = fmt.Sprint("127.0.0.1:", t.Port)
		}
		if !j.opens(rule.Net, func(r rule.Rule) bool {
			return r == exact || opening.LocalPort(r.Pattern) == t.Port && opening.LocalPort(exact.Pattern) == t.Port
		}) {
			j.askToOpen(fmt.Sprintf("reaches %s on this machine%s", address, behind), exact)
		}
	case t.Private:
		if !j.opens(rule.Net, func(r rule.Rule) bool { return !strings.HasPrefix(r.Pattern, "*") && matchHost(r, address) }) {
			j.askToOpen(fmt.Sprintf("reaches %s on a private network%s", t.Host, behind), rule.Exactly(rule.Net, t.Host))
		}
	case !j.opens(rule.Net, func(r rule.Rule) bool { return matchHost(r, address) }):
		j.askToOpen("reaches "+t.Host+" over the network", rule.Exactly(rule.Net, t.Host))
	}
}

// privateHost judges a tool's HOST:PORT that is plainly not on the internet, and
// reports whether it is one. The user's yes to that very address lets the tool reach it.
func (j *judgement) privateHost(address string) bool {
	if t, err := proxy.ParseTarget(address); err != nil || !t.Private {
		return false
	}
	exact := rule.Exactly(rule.Net, address)
	if j.hostAllowed(address) || j.toolAllowed(risky) {
		j.grant.Private = j.allowed(rule.Net, risky, func(r rule.Rule) bool { return r == exact })
		return true
	}
	known := len(j.concerns)
	j.raise(concern{level: risky, reason: "reaches " + address + ", which is on this machine or its private network", remedy: exact})
	j.grant.Private = len(j.concerns) > known && !j.req.ByUser
	return true
}

// staysFor reports whether a part can read a secret path without leaving the sandbox.
func (j *judgement) staysFor(t target, by *part) bool {
	return by != nil && j.opened().Names(rule.Read, t.real)
}

// isCommitted reports whether a command may read a secret-looking file because
// the repository holds the same bytes.
func (j *judgement) isCommitted(t target, by *part) bool {
	committed := j.gate.opts.Committed
	return by != nil && committed != nil && !j.opened().Forbids(rule.Read, t.real) && committed(t.real)
}
