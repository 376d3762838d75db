package forge

import (
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/shelf"
	"github.com/mentask-go/mentask/trust"
)

// project is the plugins of the workspace, or of a folder above it in the same
// repository, with the approvals that were given in that folder.
type project struct {
	shelf *shelf.Shelf
	store *trust.Store
}

// findProjects lists the workspace, then the folders above it, the nearest first.
func (f *Forge) findProjects() []project {
	all := []project{{f.local, f.opts.Trust}}
	for _, dirs := range slices.Backward(f.opts.Dirs.Above()) {
		// The workspace's trust is what counts, and is asked for separately.
		all = append(all, project{f.newShelf(dirs.Project("plugins")), trust.NewStore(dirs.TrustFile(), dirs.Workspace, true)})
	}
	return all
}

// surveyProject lists the plugins of p. One whose name is in hides keeps only its
// hooks. The names that p hides in turn are added to hides.
func (f *Forge) surveyProject(p project, hides map[string]bool) (slots []*slot) {
	entries := p.shelf.Scan()
	if len(entries)+len(f.slots) == 0 {
		return nil
	}
	trusted, here, there := f.opts.Trust.Trusted(), f.opts.Trust.Approvals(trustKind), p.store.Approvals(trustKind)
	// A plugin from above may also have been approved in the workspace.
	approval := func(e *shelf.Entry) (*trust.Store, string) {
		if here[e.Name] == e.Digest || there[e.Name] == "" && !hides[e.Name] {
			return f.opts.Trust, here[e.Name]
		}
		return p.store, there[e.Name]
	}
	present := map[string]bool{}
	for _, e := range entries {
		store, approved := approval(e)
		s := &slot{Entry: e, shelf: p.shelf, store: store, hidden: hides[e.Name]}
		f.judge(s, trusted, approved)
		slots, present[e.Name] = append(slots, s), true
		hides[e.Name] = s.hidden || trusted && s.status != disabled
	}
	for _, old := range f.slots {
		if old.shelf == p.shelf && !present[old.Name] && trusted && len(old.hooks()) > 0 {
			store, approved := approval(old.Entry)
			s := &slot{Entry: old.Entry, shelf: p.shelf, store: store, status: changed, gone: true}
			if s.guard = f.approvedHooksIn(store, s.Name, approved); s.guard != nil {
				slots = append(slots, s)
			}
		}
	}
	return slots
}

// ownedHere refuses to delete or move a plugin that the whole repository shares.
func (f *Forge) ownedHere(s *slot) error {
	if s == nil || s.global || s.shelf == f.local {
		return nil
	}
	return fmt.Errorf("%s belongs to a folder above this one (%s); run the command there", s.Name, f.shownPath(s))
}
