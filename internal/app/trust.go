package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/trust"
)

// Review is what trusting the workspace would enable that is not in force yet.
type Review struct {
	Folder string `json:"folder"`
	// Trusted is set if the folder itself is trusted already.
	Trusted bool          `json:"trusted"`
	Pending []ReviewEntry `json:"pending"`
	// Active counts what is in force already, and is not asked about again.
	Active int `json:"active"`
	// Err is set if the folder's settings are broken, so that the list is not
	// complete and cannot be approved.
	Err error `json:"-"`
}

// ReviewEntry is one thing that awaits approval. Its texts come from the
// folder, and are not safe to print as they are.
type ReviewEntry struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Content is all that approving the entry covers. It is empty for a setting
	// that needs only the folder's trust.
	Content string `json:"content,omitempty"`
	// Diff is set if other content was approved under this name before.
	Diff string `json:"diff,omitempty"`
}

// Review reads the workspace afresh and lists what it would enable.
func (w *Workspace) Review() Review {
	w.settings.live.Reload()
	cfg := w.Config()
	r := Review{Folder: w.dirs.Workspace, Trusted: w.trust.Trusted(), Pending: []ReviewEntry{}}
	if cfg.Unread != nil {
		r.Err = &ConfigError{fmt.Errorf("%w; mend that before trusting the folder", cfg.Unread)}
	}
	for _, o := range w.offers(cfg) {
		if o.Active {
			r.Active++
			continue
		}
		entry := ReviewEntry{Kind: o.Item.Kind, Name: o.Item.Name, Summary: o.Summary, Content: o.Item.Content}
		if old, ok := w.trust.Previous(o.Item); ok && o.Item.Content != "" {
			entry.Diff = udiff.Unified("approved", "now", old, o.Item.Content)
		}
		r.Pending = append(r.Pending, entry)
	}
	return r
}

func (w *Workspace) offers(cfg *config.Config) []config.Offer {
	return slices.Concat(cfg.Offers, w.project.Offers(), w.pluginOffers(), w.routineOffers())
}

func (w *Workspace) pluginOffers() []config.Offer {
	infos := map[string]forge.Info{}
	for _, info := range w.forge.List() {
		if info.Scope == "workspace" {
			infos[info.Name] = info
		}
	}
	var offers []config.Offer
	for _, item := range w.forge.Items() {
		info := infos[item.Name]
		powers := "computes only"
		if len(info.Allow) > 0 {
			powers = "may use " + strings.Join(info.Allow, ", ")
		}
		if len(info.Hooks) > 0 {
			powers += "; hooks into " + strings.Join(info.Hooks, ", ")
		}
		if info.Timeout != "" {
			powers += "; may run for " + strings.Replace(info.Timeout, "m0s", "m", 1)
		}
		description := strings.SplitAfter(strings.Join(strings.Fields(info.Description), " "), ". ")[0]
		summary := fmt.Sprintf("%s (%s): %.120s", item.Name, powers, strings.TrimSpace(description))
		offers = append(offers, config.Offer{Item: item, Summary: summary, Active: w.trust.Approved(item)})
	}
	return offers
}

// Approve trusts the folder and approves the content that r showed. Whatever
// has changed since stays held back.
func (w *Workspace) Approve(r Review) error {
	if r.Err != nil {
		return r.Err
	}
	var items []trust.Item
	for _, e := range r.Pending {
		if e.Content != "" {
			items = append(items, trust.Item{Kind: e.Kind, Name: e.Name, Content: e.Content})
		}
	}
	defer w.refresh()
	return w.trust.Trust(items...)
}

// Untrust withdraws the folder's trust and approvals.
func (w *Workspace) Untrust() error {
	defer w.refresh()
	return w.trust.Revoke()
}

// applyTrust acts on settings that were read again. Old is nil at the start,
// when there is no session yet.
func (w *Workspace) applyTrust(old, cfg *config.Config) {
	// A mode that the user chose during the session stays.
	for _, s := range w.sessions.list() {
		if s.Mode() == old.Mode {
			s.SetMode(cfg.Mode)
		}
	}
	held := cfg.HeldBack()
	// An interactive front end opens with the trust prompt instead.
	if len(held) == 0 || old == nil && w.opts.Interactive {
		return
	}
	// What would have run is named first.
	runsNothing := func(o config.Offer) bool { return o.Item.Kind == "setting" || strings.HasSuffix(o.Item.Kind, " rule") }
	held = append(slices.DeleteFunc(slices.Clone(held), runsNothing), slices.DeleteFunc(held, func(o config.Offer) bool { return !runsNothing(o) })...)
	const most = 6
	var names []string
	for _, o := range held[:min(len(held), most)] {
		names = append(names, o.Item.Kind+" "+oneLine(o.Item.Name))
	}
	if len(held) > most {
		names = append(names, fmt.Sprintf("%d more", len(held)-most))
	}
	why := "this folder is not trusted, so these are skipped"
	if cfg.Trusted {
		why = "these are new or have changed, and are held back"
	}
	w.warnAll("trust")(fmt.Sprintf("%s: %s. Review them with `mentask trust`", why, strings.Join(names, ", ")))
}

// hookMayRun reports whether a hook is still as it was approved. A guard on tool
// calls that is not gives an error, which refuses the call: were it skipped,
// changing its script would be a way round it.
func (w *Workspace) hookMayRun(h config.Hook) (bool, error) {
	err := h.Verify()
	switch {
	case err == nil:
		return true, nil
	case !w.trust.Trusted():
		return false, nil
	case h.Event == "toolcall":
		return false, err
	}
	w.warnAll("trust")(err.Error())
	return false, nil
}
