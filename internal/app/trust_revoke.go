package app

import (
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/trust"
)

// InForce lists what the workspace enables that [Workspace.Review] only counts.
func (w *Workspace) InForce() (entries []ReviewEntry) {
	for _, o := range w.offers(w.Config()) {
		if o.Active {
			entries = append(entries, ReviewEntry{Kind: o.Item.Kind, Name: o.Item.Name, Summary: o.Summary, Content: o.Item.Content})
		}
	}
	return entries
}

// Revoke withdraws the approval of one entry. A plugin that only reads would go on
// running without it, so it is switched off.
func (w *Workspace) Revoke(e ReviewEntry) error {
	item := trust.Item{Kind: e.Kind, Name: e.Name, Content: e.Content}
	if err := w.trust.Withdraw(item); err != nil {
		return err
	}
	if slices.ContainsFunc(w.offers(w.refresh()), func(o config.Offer) bool { return o.Active && o.Item == item }) {
		return fmt.Errorf("%s %s was approved in another folder of this repository; revoke it there", e.Kind, e.Name)
	}
	stillRuns := func(p forge.Info) bool { return p.Name == e.Name && p.Status == "loaded" && p.Scope == "workspace" }
	if e.Kind == "plugin" && slices.ContainsFunc(w.forge.List(), stillRuns) {
		return w.forge.Enable(e.Name, false)
	}
	return nil
}

// SavedRules lists the rules that "always" answers have saved here.
func (w *Workspace) SavedRules() []trust.Rule { return w.trust.Rules() }
