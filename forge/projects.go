package forge

import (
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/plugindir"
	"github.com/mentask-go/mentask/trust"
)

// project is the plugin folder of the workspace, or of a folder above it in the same
// repository, with the approvals that were given in that folder.
type project struct {
	dir       *plugindir.Dir
	approvals *trust.Store
}

// findProjects lists the workspace, then the folders above it, the nearest first.
func (f *Forge) findProjects() []project {
	all := []project{{f.local, f.opts.Trust}}
	for _, dirs := range slices.Backward(f.opts.Dirs.Above()) {
		// Only the workspace itself has to be trusted, which scanProject checks.
		all = append(all, project{f.newPluginDir(dirs.Project("plugins")), trust.NewStore(dirs.TrustFile(), dirs.Workspace, true)})
	}
	return all
}

// scanProject lists the plugins of p. hides holds the names that nearer projects have
// taken: a plugin with such a name is hidden, and only its hooks stay in force. The
// names that p takes are added to hides.
func (f *Forge) scanProject(p project, hides map[string]bool) (plugins []*pluginState) {
	entries := p.dir.Scan()
	if len(entries)+len(f.plugins) == 0 {
		return nil
	}
	trusted, here, there := f.opts.Trust.Trusted(), f.opts.Trust.Approvals(trustKind), p.approvals.Approvals(trustKind)
	// A plugin from above may also have been approved in the workspace.
	approval := func(e *plugindir.Entry) (*trust.Store, string) {
		if here[e.Name] == e.Digest || there[e.Name] == "" && !hides[e.Name] {
			return f.opts.Trust, here[e.Name]
		}
		return p.approvals, there[e.Name]
	}
	present := map[string]bool{}
	for _, e := range entries {
		store, approved := approval(e)
		s := &pluginState{Entry: e, dir: p.dir, approvals: store, hidden: hides[e.Name]}
		f.setStatus(s, trusted, approved)
		plugins, present[e.Name] = append(plugins, s), true
		hides[e.Name] = s.hidden || trusted && s.status != statusDisabled
	}
	// A plugin whose files were deleted keeps its approved hooks.
	for _, old := range f.plugins {
		if old.dir == p.dir && !present[old.Name] && trusted && len(old.hooks()) > 0 {
			store, approved := approval(old.Entry)
			s := &pluginState{Entry: old.Entry, dir: p.dir, approvals: store, status: statusChanged, deleted: true}
			if s.hookVersion = f.approvedHooks(store, s.Name, approved); s.hookVersion != nil {
				plugins = append(plugins, s)
			}
		}
	}
	return plugins
}

// checkNotInherited refuses to delete, move or roll back a plugin of a folder above,
// which other folders of the repository use too.
func (f *Forge) checkNotInherited(s *pluginState) error {
	if s == nil || s.global || s.dir == f.local {
		return nil
	}
	return fmt.Errorf("%s belongs to a folder above this one (%s); run the command there", s.Name, f.shownPath(s))
}
