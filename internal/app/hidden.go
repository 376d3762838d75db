package app

import (
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/trust"
)

// hiddenFromGit says what git's diffs leave out for a caller. Full mode may read
// secret files, but deny rules hold there too.
func (w *Workspace) hiddenFromGit(callerID string) (secrets bool, denied []string) {
	from, err := w.sessions.find(callerID)
	return err != nil || from.session.Mode() != trust.Full, w.config().Denied(rule.Read)
}
