package app

import "github.com/mentask-go/mentask/internal/builtin/shelltool"

// outputOwners returns the func that says whose a caller's saved command output
// is. A delegate's belongs to its conversation, and is deleted with that. What is
// not to be saved is deleted when the workspace closes.
func (w *Workspace) outputOwners() func(callerID string) shelltool.Owner {
	if w.opts.NoSave {
		owner := shelltool.Unsaved()
		w.onClose(func() error { return owner.Delete(w.dirs) })
		return func(string) shelltool.Owner { return owner }
	}
	return func(callerID string) shelltool.Owner {
		if from, err := w.sessions.find(callerID); err == nil {
			callerID = from.session.ID()
		}
		return shelltool.OwnerOf(callerID)
	}
}
