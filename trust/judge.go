package trust

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// level is how much a mode must allow for something to go unasked.
type level int

const (
	change level = iota // an edit, or a command in the sandbox: auto allows it
	risky               // full allows it
	always              // no mode does
)

// concern is one reason to ask.
type concern struct {
	level  level
	reason string
	// remedy is the narrowest allow rule that lifts it. It is zero if none does.
	remedy rule.Rule
}

// judgement is the gate's finding on one request.
type judgement struct {
	gate  *Gate
	dirs  paths.Dirs
	req   Request
	mode  Mode
	rules []parsedRule
	// secrets and guarded are worked out when they are first needed.
	secrets *paths.Secrets
	guarded []string

	refusal  error
	concerns []concern
	grant    Grant
	// refusing and asking name the guards behind refusal and concerns.
	refusing, asking []string
	// untrusted is set if the call needs a trust that the folder lacks.
	untrusted bool
	// once is set if one yes says nothing about the next call.
	once bool
	// creates are the paths that the call writes and that do not exist yet.
	creates []string
	// moves is set if the call renames files, after which a new name may hold old work.
	moves bool
	// forSandbox holds the concerns whose remedy opens something to sandboxed commands.
	forSandbox map[concern]bool
	// gitHooks is set if the line's git commands are known to run hooks.
	gitHooks bool
}

type parsedRule struct {
	rule.Rule
	effect, origin string
	// guard is the effect and the rule as it was written.
	guard string
	// upTo is the highest level that an allow rule lifts.
	upTo level
	// reachesCommands is set if it also opens what it names to sandboxed commands.
	reachesCommands bool
}

func (g *Gate) judge(ctx context.Context, req Request) *judgement {
	j := &judgement{gate: g, dirs: g.dirs, req: req, mode: g.Mode(), grant: Grant{ReadOnly: true}}
	if req.ReadOnly || !slices.Contains([]Mode{Manual, Auto, Full}, j.mode) {
		j.mode = ReadOnly
	}
	j.loadRules()
	j.forbid(rule.Tool, req.Tool, func(r rule.Rule) bool { return matchFold(r, req.Tool) })

	a := req.Access
	if req.Opens != "" {
		a = Access{} // the command itself has been judged
		j.opening()
	}
	for _, path := range a.Reads {
		j.read(j.target(path), nil)
	}
	for _, path := range a.Writes {
		t := j.target(path)
		j.write(t, nil)
		j.edit(t)
	}
	for _, host := range a.Hosts {
		j.host(host)
	}
	if a.Command != "" {
		j.command(ctx)
	}
	j.capabilities()
	if a.Risky != "" {
		j.grant.ReadOnly = false
		j.unlessToolAllowed(risky, a.Risky)
	}
	if a.Confirm != "" {
		j.raise(concern{level: always, reason: a.Confirm})
	}
	if a.NeedsTrust && (g.opts.Store == nil || !g.opts.Store.Trusted()) {
		j.untrusted = true
		j.raiseFor(trustGuard, concern{level: always, reason: "needs this folder to be trusted"})
	}
	if g.opts.Guest {
		j.holdGuest()
	}
	return j
}

func (j *judgement) loadRules() {
	add := func(r Rule, upTo level, reachesCommands bool) {
		parsed, err := rule.Parse(r.Text)
		switch {
		case err == nil && (r.Effect == "allow" || r.Effect == "ask" || r.Effect == "deny"):
			j.rules = append(j.rules, parsedRule{parsed, r.Effect, r.Origin, r.Effect + " " + r.Text, upTo, reachesCommands})
			// Other agents write "git push:*" for "git push *". Pasted here, it must not forbid less.
			if start, ok := strings.CutSuffix(parsed.Pattern, ":*"); ok && parsed.Kind == rule.Shell && r.Effect != "allow" {
				parsed.Pattern = start + " *"
				j.rules = append(j.rules, parsedRule{parsed, r.Effect, r.Origin, r.Effect + " " + r.Text, upTo, reachesCommands})
			}
		case r.Effect != "allow":
			j.refuse("%w: the %s rule %q (%s) cannot be read, so nothing runs until it is mended", ErrRefused, r.Effect, r.Text, r.Origin)
		}
	}
	if j.gate.opts.Rules != nil {
		for _, r := range j.gate.opts.Rules() {
			add(r, risky, true)
		}
	}
	if j.gate.opts.Store != nil {
		for _, saved := range j.gate.opts.Store.savedRules() {
			if saved.Digest == "" || saved.Digest == j.req.Access.Digest {
				add(saved.rule(), saved.upTo(), saved.Sandbox)
			}
		}
	}
}

func (j *judgement) refuse(format string, args ...any) {
	if j.refusal == nil {
		j.refusal = fmt.Errorf(format, args...)
	}
}

// forbid applies the deny and ask rules of one kind to what, in every mode.
func (j *judgement) forbid(kind rule.Kind, what string, matches func(rule.Rule) bool) {
	for _, r := range j.rules {
		switch {
		case r.Kind != kind || r.effect == "allow" || !matches(r.Rule):
		case r.effect == "deny":
			// A deny rule's refusal is the more useful one: no mode lifts it.
			j.refusal = fmt.Errorf("%w: %s is denied by the rule %s. Do not try another way to do the same", ErrRefused, what, r.cite())
			j.refusing = append(j.refusing, r.guard)
		default:
			j.raiseFor(r.guard, concern{level: always, reason: fmt.Sprintf("%s matches the ask rule %s", what, r.cite())})
		}
	}
}

func (r parsedRule) cite() string {
	if r.origin == "" {
		return r.String()
	}
	return fmt.Sprintf("%s (%s)", r, r.origin)
}

// allowed reports whether an allow rule of one kind lifts a concern of that level.
func (j *judgement) allowed(kind rule.Kind, l level, matches func(rule.Rule) bool) bool {
	// Readonly mode refuses and does not ask, so there is no question to lift.
	return j.mode != ReadOnly && slices.ContainsFunc(j.rules, func(r parsedRule) bool {
		return r.effect == "allow" && r.Kind == kind && l <= r.upTo && matches(r.Rule)
	})
}

func (j *judgement) toolAllowed(l level) bool {
	return j.allowed(rule.Tool, l, func(r rule.Rule) bool { return r.Match(j.req.Tool) })
}

func (j *judgement) unlessToolAllowed(l level, reason string) {
	if !j.toolAllowed(l) {
		j.raise(concern{l, reason, rule.Exactly(rule.Tool, j.req.Tool)})
	}
}

// raise applies the mode's table to a concern.
func (j *judgement) raise(c concern) { j.raiseFor(modeGuard, c) }

// raiseFor is raise for a concern that a guard of its own has found.
func (j *judgement) raiseFor(guard string, c concern) {
	if j.mode == ReadOnly && c.level < always {
		j.refusing = append(j.refusing, guard)
	}
	switch {
	case j.mode == ReadOnly && c.level < always && j.req.ReadOnly:
		j.refuse("%w: this task may only read, and the call %s", ErrRefused, c.reason)
	case j.mode == ReadOnly && c.level < always:
		j.refuse("%w in readonly mode: the call %s. The user can switch with --mode manual or --mode auto", ErrRefused, c.reason)
	case j.mode == Auto && c.level == change, j.mode == Full && c.level < always:
	default:
		j.concerns, j.asking = append(j.concerns, c), append(j.asking, guard)
	}
}

func matchFold(r rule.Rule, text string) bool {
	r.Pattern = strings.ToLower(r.Pattern)
	return r.Match(strings.ToLower(text))
}

func (j *judgement) host(host string) {
	j.forbidHost(host)
	if !j.privateHost(host) && !j.hostAllowed(host) && !j.toolAllowed(risky) {
		j.raise(concern{risky, "reaches " + host + " over the network", rule.Exactly(rule.Net, hostName(host))})
	}
}

func (j *judgement) forbidHost(host string) {
	j.forbid(rule.Net, host, func(r rule.Rule) bool { return matchHost(r, host) })
}

func (j *judgement) hostAllowed(host string) bool {
	return j.allowed(rule.Net, risky, func(r rule.Rule) bool { return matchHost(r, host) })
}

func matchHost(r rule.Rule, host string) bool {
	return matchFold(r, host) || matchFold(r, hostName(host))
}

// hostName drops a port, and the final dot with which a name still resolves.
func hostName(host string) string {
	if inner, _, ok := strings.Cut(host, "]"); ok {
		return strings.TrimPrefix(inner, "[")
	}
	if strings.Count(host, ":") == 1 {
		host, _, _ = strings.Cut(host, ":")
	}
	return strings.ToLower(strings.TrimRight(host, "."))
}

// capabilities judges plugin code by what it declares.
func (j *judgement) capabilities() {
	everything := func(r rule.Rule) bool { return r.Pattern == "*" || r.Pattern == "**" }
	// A rule for a tool that takes code would cover all code to come.
	j.once = j.req.Access.Source != "" && j.req.Access.Digest == "" && len(j.req.Access.Capabilities) > 0
	for _, capability := range j.req.Access.Capabilities {
		what := "the capability " + capability
		j.grant.ReadOnly = j.grant.ReadOnly && capability == "read"
		switch name, variable, _ := strings.Cut(capability, "="); name {
		case "read":
			j.forbid(rule.Read, what, func(r rule.Rule) bool { return r.Pattern == "**" })
		case "tools": // each inner call is judged by itself
		case "store": // it holds only what the plugin put there
		case "model":
			j.unlessToolAllowed(change, "can send requests to the model")
		case "write":
			j.forbid(rule.Write, what, everything)
			j.mayBreak(rule.Write, "code that writes files")
			if !j.allowed(rule.Write, change, func(r rule.Rule) bool { return r.Pattern == "**" }) {
				j.unlessToolAllowed(change, "can write in the workspace")
			}
		case "exec":
			j.forbid(rule.Shell, what, everything)
			j.unlessToolAllowed(change, "can run programs")
			if err := j.confined(false); err != nil {
				j.unlessToolAllowed(risky, "can run programs, and there is no sandbox: "+err.Error())
			}
		case "net":
			if variable != "" {
				j.pluginHost(variable)
				continue
			}
			j.forbid(rule.Net, what, everything)
			j.mayBreak(rule.Net, "code that uses the network")
			if !j.allowed(rule.Net, risky, everything) {
				j.unlessToolAllowed(risky, "can use the network")
			}
		case "env":
			j.unlessToolAllowed(risky, "can read the variable "+variable)
		default:
			j.refuse("%w: there is no capability %q", ErrRefused, capability)
		}
	}
}

// pluginHost judges code that is held to one host. If no port is named, it can
// reach them all, and so meets the rules that forbid any.
func (j *judgement) pluginHost(host string) {
	j.host(host)
	if hostName(host) == host {
		j.forbid(rule.Net, host, func(r rule.Rule) bool {
			name := hostName(r.Pattern)
			return name != strings.ToLower(r.Pattern) && matchFold(rule.Rule{Kind: r.Kind, Pattern: name}, host)
		})
	}
}

// mayBreak treats code as risky where a deny rule stands that the gate cannot
// hold it to.
func (j *judgement) mayBreak(kind rule.Kind, what string) {
	for _, r := range j.rules {
		if r.Kind == kind && r.effect == "deny" && (kind != rule.Write || !j.frozen(r.Pattern)) {
			j.unlessToolAllowed(risky, fmt.Sprintf("runs %s, which the rule %s cannot bind", what, r.cite()))
			return
		}
	}
}

// frozen reports whether all that a glob covers is one protected file or
// folder, which the sandbox keeps read-only.
func (j *judgement) frozen(glob string) bool {
	path, rest := j.dirs.SplitGlob(glob)
	return (rest == "" || rest == "**") && slices.Contains(j.protected(), path) && j.target(path).info != nil
}

// confined says why a command would run with no sandbox. In full mode none has
// one, and none is asked about.
func (j *judgement) confined(readOnly bool) error {
	switch {
	case j.mode == Full:
		return nil
	case j.gate.opts.Sandbox == nil:
		return errors.New("none is set up")
	}
	return j.gate.opts.Sandbox(readOnly)
}
