package config

import (
	"path/filepath"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// approvals decides what is approved in the files of one folder: the workspace, or a
// folder above it in the same repository (see [paths.Dirs.Projects]).
type approvals struct {
	workspace *trust.Store
	// above and from are set only for a folder above the workspace. They are that
	// folder's own trust store, and its path from the workspace, such as "../..".
	above *trust.Store
	from  string
}

func approvalsFor(folder paths.Dirs, opts Options) *approvals {
	a := &approvals{workspace: opts.Trust}
	if folder.Workspace != opts.Dirs.Workspace {
		a.above = trust.NewStore(folder.TrustFile(), folder.Workspace, true) // the workspace's trust is what counts
		a.from, _ = filepath.Rel(opts.Dirs.Workspace, folder.Workspace)      // both are absolute
	}
	return a
}

// qualified adds the folder to the name of an item from above, to tell it from the
// workspace's own item of that name.
func (a *approvals) qualified(item trust.Item) trust.Item {
	item.Name += a.label()
	return item
}

func (a *approvals) label() string {
	if a.above == nil {
		return ""
	}
	return " (from " + a.from + "/)"
}

// approved reports whether an item was approved in the workspace, or in its own folder
// while the workspace is trusted.
func (a *approvals) approved(item trust.Item) bool {
	return a.workspace.Approved(a.qualified(item)) || a.above != nil && a.workspace.Trusted() && a.above.Approved(item)
}
