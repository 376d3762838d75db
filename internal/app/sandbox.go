package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/shelltool"
	"github.com/mentask-go/mentask/internal/policy/opening"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

// dialer connects as the user's environment says, for the sandbox and for web_fetch.
func (w *Workspace) dialer() proxy.Dialer {
	d := w.opts.network
	d.Environ = w.config().Environ()
	return d
}

// tracks reports whether the repository at root tracks a file in dir. If git fails it
// says yes, which keeps a new repository in dir from hiding the user's files from git.
func (w *Workspace) tracks(root, dir string) bool {
	out, err := git.Output(context.Background(), w.dirs, root, "ls-files", "--", ":(literal)"+dir)
	return err != nil || len(out) > 0
}

// fixtures gives a caller's plugins the committed files that its commands can read.
func (w *Workspace) fixtures(callerID string) func(path string) bool {
	return w.commandRights(callerID).IsFixture
}

// commandRights says what the rules open to a caller's sandboxed commands.
func (w *Workspace) commandRights(callerID string) shelltool.Rights {
	rights := shelltool.Rights{Set: opening.Set{Dirs: w.dirs}, Guest: true}
	from, err := w.sessions.find(callerID)
	if err != nil {
		return rights
	}
	s, configured := from.session, from.session.turnRules()
	saved := slices.DeleteFunc(w.trust.Rules(), func(r trust.Rule) bool { return r.Origin != opening.Origin })
	for _, r := range slices.Concat(configured, saved) {
		switch parsed, err := rule.Parse(r.Text); {
		case err != nil: // the gate has refused the call, if it matters
		case r.Effect != "allow":
			rights.Forbid = append(rights.Forbid, parsed)
		case s.Mode() != trust.ReadOnly:
			rights.Allow = append(rights.Allow, parsed)
		}
	}
	if len(rights.Allow) > 0 && !s.isGuest() {
		s.reportWidenedRules(rights.Set, configured)
	}
	rights.Committed, rights.Guest = s.isCommitted, s.isGuest()
	return rights
}

// reportWidenedRules tells the user, once for each rule, that a rule in a settings
// file reaches commands. It may have been written for web_fetch or read_file alone.
func (s *Session) reportWidenedRules(set opening.Set, rules []trust.Rule) {
	var fresh []trust.Rule
	for _, r := range rules {
		if parsed, err := rule.Parse(r.Text); err == nil && r.Effect == "allow" && set.Widens(parsed) {
			if _, seen := s.reportedRules.LoadOrStore(r.Text, true); !seen {
				fresh = append(fresh, r)
			}
		}
	}
	if len(fresh) == 0 {
		return
	}
	var named []string
	_ = textfile.Update(s.dirs.ReportedRules(), 0o600, func(text []byte) ([]byte, error) { // unsaved, they are named again next time
		known := strings.Split(string(text), "\n")
		for _, r := range fresh {
			file, _, _ := strings.Cut(r.Origin, ":")
			if !strings.HasPrefix(file, "~") && !strings.HasPrefix(file, "/") {
				file = s.dirs.Workspace + "/" + file
			}
			if line := fmt.Sprintf("%q %q", file, r.Text); !slices.Contains(known, line) {
				text, named = append(text, line+"\n"...), append(named, fmt.Sprintf("%s (%s)", r.Text, r.Origin))
			}
		}
		return text, nil
	})
	if len(named) > 0 {
		s.notice("sandbox", "These allow rules also open what they name to sandboxed commands: %s", strings.Join(named, ", "))
	}
}
