package app

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/shelltool"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// outputOwners returns the func that says whose a caller's saved command output
// is. A delegate's belongs to its conversation, and is deleted with that. What is
// not to be saved is deleted when the workspace closes.
func (w *Workspace) outputOwners() func(callerID string) shelltool.Owner {
	var unsaved shelltool.Owner
	if w.opts.NoSave {
		unsaved = shelltool.Unsaved()
		w.onClose(func() error { return unsaved.Delete(w.dirs) })
	}
	return func(callerID string) shelltool.Owner {
		if from, err := w.sessions.find(callerID); err == nil {
			callerID = from.session.ID()
		}
		return unsaved + shelltool.OwnerOf(callerID)
	}
}

// refuseOthersOutput keeps a guest's tools to the saved output of their own
// conversation, whatever the rules allow. The sandbox hides it from their commands.
func (s *Session) refuseOthersOutput(req trust.Request) error {
	if !s.isGuest() {
		return nil
	}
	for _, path := range req.Access.Reads {
		path = strings.ToLower(paths.Real(s.dirs.Workspace, path)) // a file system may ignore case
		if paths.Within(strings.ToLower(s.dirs.Output()), path) && !strings.Contains(filepath.Base(path), string(shelltool.OwnerOf(s.ID()))) {
			return fmt.Errorf("%w: only the owner can read the saved output of other conversations", trust.ErrRefused)
		}
	}
	return nil
}
