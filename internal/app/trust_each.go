package app

import (
	"errors"
	"fmt"
	"slices"
)

// Separate lists the entries that can be approved or declined one by one. The
// others come with the folder's trust.
func (r Review) Separate() []ReviewEntry {
	return slices.DeleteFunc(slices.Clone(r.Pending), func(e ReviewEntry) bool { return e.Content == "" })
}

// ApproveExcept is [Workspace.Approve] for all of r but the declined entries,
// and says for a person what became of those.
func (w *Workspace) ApproveExcept(r Review, declined []ReviewEntry) (note string, err error) {
	r.Pending = slices.DeleteFunc(slices.Clone(r.Pending), func(e ReviewEntry) bool { return slices.Contains(declined, e) })
	if err := w.Approve(r); err != nil || len(declined) == 0 {
		return "", err
	}
	note = fmt.Sprintf("Not approved: %d.", len(declined))
	// A plugin that only reads would load without approval, against the user's no.
	for _, p := range w.forge.List() {
		isDeclined := func(e ReviewEntry) bool { return e.Kind == "plugin" && e.Name == p.Name }
		if p.Status == "loaded" && p.Scope == "workspace" && slices.ContainsFunc(declined, isDeclined) {
			err = errors.Join(err, w.forge.Enable(p.Name, false))
			note += fmt.Sprintf(" %s is switched off until `mentask plugins enable %[1]s`.", p.Name)
		}
	}
	return note, err
}
