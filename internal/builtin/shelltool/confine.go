package shelltool

import (
	"context"
	"slices"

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
	// Committed reports whether a file with a secret name is unchanged from its
	// commit. It may be nil.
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
	switch named := r.OpensSecret(rule.Read, path); {
	case r.OpensPartOf(path):
		return sandbox.InParts
	case named && r.OpensSecret(rule.Write, path), r.IsFixture(path):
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
	// hidesDiffs is set if git was told to leave secret files out of its diffs.
	hidesDiffs bool
	// rights, asker and opened are for the sandbox. Without an asker there is no network.
	rights Rights
	asker  *asker
	opened sandbox.Opened
	// notes go with the command's first result.
	notes []string
}

// confine works out what the sandbox opens to a call's command.
func (s *Shell) confine(ctx context.Context, call *tools.Call, l *launch) error {
	line := l.script[0]
	l.rights = s.opts.Rights(call.Session)
	if !l.grant.ReadOnly {
		l.rights.Allow = append(slices.Clip(l.rights.Allow), s.pathAnswers.takeAccepted(call.Session)...)
		l.opened.Writable = l.rights.Writable()
		if s.opts.Gate != nil {
			l.asker = &asker{gate: s.opts.Gate, hosts: map[string]*hostState{}, call: trust.Request{
				Tool: call.Name, CallID: call.ID, Session: call.Session, Principal: call.Principal, Access: trust.Access{Command: line},
			}}
		}
		s.passNpmSettings(l)
	} else {
		// In plan mode, a command that does more than read also gets the read-only
		// sandbox.
		parts, _ := shell.Read(line, s.opts.Dirs.Workspace, s.opts.Dirs.Home) // the gate has read it
		l.opened.ScratchCaches = slices.ContainsFunc(parts, func(p shell.Part) bool { return p.Kind == shell.Runs })
	}
	l.opened.Secret, l.opened.WithoutOutput = l.rights.visibility, l.rights.Guest
	return s.prepareGit(ctx, line, l)
}
