package trust

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// level is how much a mode must allow for something to go unasked.
type level int

const (
	change  level = iota // an edit, or a command in the sandbox: auto allows it
	risky                // full allows it
	mustAsk              // no mode allows it
)

// concern is one reason to ask.
type concern struct {
	level  level
	reason string
	// remedy is the narrowest allow rule that would spare the question, or zero if none would.
	remedy rule.Rule
}

// judgement is the gate's finding on one request.
type judgement struct {
	gate  *Gate
	dirs  paths.Dirs
	req   Request
	mode  Mode
	rules []parsedRule
	// secrets and protectedPaths are worked out when they are first needed.
	secrets        *paths.Secrets
	protectedPaths []string

	refusal  error
	concerns []concern
	grant    Grant
	// refusing and asking name the guards behind refusal and concerns.
	refusing, asking []string
	// untrusted is set if the call needs a trust that the folder lacks.
	untrusted bool
	// noAlways is set if the user may not answer "always".
	noAlways bool
	// creates are the paths that the call writes and that do not exist yet.
	creates []string
	// moves is set if the call renames files, after which a new name may hold old work.
	moves bool
	// forSandbox holds the concerns whose remedy opens something to sandboxed commands.
	forSandbox map[concern]bool
	// gitHooks is set if the line's git commands are known to run hooks.
	gitHooks bool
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
		j.checkOpens()
	}
	for _, path := range a.Reads {
		j.checkRead(j.target(path), nil)
	}
	for _, path := range a.Writes {
		t := j.target(path)
		j.checkWrite(t, nil)
		j.checkEdit(t)
	}
	for _, host := range a.Hosts {
		j.checkHost(host)
	}
	if a.Command != "" {
		j.checkCommand(ctx)
	}
	j.checkCapabilities()
	if a.Risky != "" {
		j.grant.ReadOnly = false
		j.raiseUnlessToolAllowed(risky, a.Risky)
	}
	if a.Confirm != "" {
		j.raise(concern{level: mustAsk, reason: a.Confirm})
	}
	if a.NeedsTrust && (g.opts.Store == nil || !g.opts.Store.Trusted()) {
		j.untrusted = true
		j.raiseFor(trustGuard, concern{level: mustAsk, reason: "needs this folder to be trusted"})
	}
	if g.opts.Guest {
		j.limitGuest()
	}
	return j
}

func (j *judgement) refuse(format string, args ...any) {
	if j.refusal == nil {
		j.refusal = fmt.Errorf(format, args...)
	}
}

func (j *judgement) raiseUnlessToolAllowed(l level, reason string) {
	if !j.toolAllowed(l) {
		j.raise(concern{l, reason, rule.Exactly(rule.Tool, j.req.Tool)})
	}
}

// raise acts on a concern as the mode says: it refuses, asks or lets the call go on.
func (j *judgement) raise(c concern) { j.raiseFor(modeGuard, c) }

// raiseFor is raise for a concern that is reported under a guard other than the mode.
func (j *judgement) raiseFor(guard string, c concern) {
	if j.mode == ReadOnly && c.level < mustAsk {
		j.refusing = append(j.refusing, guard)
	}
	switch {
	case j.mode == ReadOnly && c.level < mustAsk && j.req.ReadOnly:
		j.refuse("%w: this task may only read, and the call %s", ErrRefused, c.reason)
	case j.mode == ReadOnly && c.level < mustAsk:
		j.refuse("%w in readonly mode: the call %s. The user can switch with --mode manual or --mode auto", ErrRefused, c.reason)
	case j.mode == Auto && c.level == change, j.mode == Full && c.level < mustAsk:
	default:
		j.concerns, j.asking = append(j.concerns, c), append(j.asking, guard)
	}
}

// sandboxError says why a command would run with no sandbox, or returns nil. It is nil
// in full mode, where no command has a sandbox and the user is not asked about that.
func (j *judgement) sandboxError(readOnly bool) error {
	switch {
	case j.mode == Full:
		return nil
	case j.gate.opts.Sandbox == nil:
		return errors.New("none is set up")
	}
	return j.gate.opts.Sandbox(readOnly)
}
