package shelltool

import (
	"context"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/internal/policy/opening"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Rights are what a caller's sandboxed commands may reach beyond the workspace.
type Rights struct {
	opening.Set
	// Committed reports whether a file with a secret's name is as the repository has it. It may be nil.
	Committed func(path string) bool
	// Guest is set if the caller does not work for the workspace's owner.
	Guest bool
}

// IsFixture reports whether a secret path is committed, and no rule forbids reading it.
func (r Rights) IsFixture(path string) bool {
	return r.Committed != nil && !r.Forbids(rule.Read, path) && r.Committed(path)
}

// visibility says how a command sees a secret path.
func (r Rights) visibility(path string) sandbox.Visibility {
	switch named := r.Names(rule.Read, path); {
	case r.Divides(path):
		return sandbox.InParts
	case named && r.Names(rule.Write, path):
		return sandbox.Ordinary
	case r.IsFixture(path):
		return sandbox.Ordinary
	case named:
		return sandbox.Readable
	}
	return sandbox.Hidden
}

// launch is a command that is ready to start.
type launch struct {
	// script holds the shell's arguments after its -c.
	script, env []string
	grant       trust.Grant
	// The rest is for the sandbox.
	rights Rights
	door   *door
	opened sandbox.Opened
	// notes go with the command's first result.
	notes []string
}

// confine works out what the sandbox opens to a call's command.
func (s *Shell) confine(ctx context.Context, call *tools.Call, l *launch) error {
	line := l.script[0]
	l.rights = s.opts.Rights(call.Session)
	if !l.grant.ReadOnly {
		l.rights.Allow = append(slices.Clip(l.rights.Allow), s.offers.take(call.Session)...)
		l.opened.Writable = l.rights.Writable()
		if s.opts.Gate != nil {
			l.door = &door{gate: s.opts.Gate, hosts: map[string]*host{}, call: trust.Request{
				Tool: call.Name, CallID: call.ID, Session: call.Session, Principal: call.Principal, Access: trust.Access{Command: line},
			}}
		}
		s.passNpmSettings(l)
	} else {
		// While planning, a line that does more than read runs here too.
		parts, _ := shell.Read(line, s.opts.Dirs.Workspace, s.opts.Dirs.Home) // the gate has read it
		l.opened.ScratchCaches = slices.ContainsFunc(parts, func(p shell.Part) bool { return p.Kind == shell.Runs })
	}
	l.opened.Secret, l.opened.WithoutOutput = l.rights.visibility, l.rights.Guest
	return s.prepareGit(ctx, line, l)
}

// offers remembers, for each caller, the paths that the user was asked about.
type offers struct {
	mu sync.Mutex
	// accepted are open to the next command, and refused are not asked about again.
	accepted map[string][]rule.Rule
	refused  map[string]map[rule.Rule]error
}

func (o *offers) answer(caller string, r rule.Rule, refusal error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.accepted == nil {
		o.accepted, o.refused = map[string][]rule.Rule{}, map[string]map[rule.Rule]error{}
	}
	switch {
	case refusal == nil:
		o.accepted[caller] = append(o.accepted[caller], r)
	case o.refused[caller] == nil:
		o.refused[caller] = map[rule.Rule]error{r: refusal}
	default:
		o.refused[caller][r] = refusal
	}
}

func (o *offers) refusal(caller string, r rule.Rule) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.refused[caller][r]
}

func (o *offers) take(caller string) []rule.Rule {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer delete(o.accepted, caller)
	return o.accepted[caller]
}

func (o *offers) forget(caller string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.accepted, caller)
	delete(o.refused, caller)
}
