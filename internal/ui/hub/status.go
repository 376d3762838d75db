package hub

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/builtin/plan"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/trust"
)

// Status is the current state of a conversation, for a front end to show.
type Status struct {
	ID      string     `json:"id"`
	Title   string     `json:"title"`
	Mode    trust.Mode `json:"mode"`
	Model   string     `json:"model"`
	Running bool       `json:"running"`
	// Queued holds the prompts that wait for the turn to end, and Questions the questions
	// that wait for an answer.
	Queued    []string     `json:"queued"`
	Questions []Question   `json:"questions"`
	Plan      []event.Step `json:"plan"`
	// Used is the number of tokens in the context, and Window its size. Both are 0 until
	// the conversation has done some work since the server started.
	Used   int          `json:"context_tokens"`
	Window int          `json:"context_window"`
	Usage  store.Totals `json:"usage"`
	// Events is the number of the latest event.
	Events int64 `json:"events"`
}

// Defaults are the settings of a principal's new conversation.
func (h *Hub) Defaults(who principals.Principal) Settings {
	cfg := h.workspace.Config()
	defaults := Settings{Mode: app.Stricter(cfg.Mode, who.Mode), Model: cfg.Model}
	if h.template.Provider != nil {
		defaults.Model = h.template.Provider.Model().ID
	}
	return defaults
}

// Status describes the conversation as it is now.
func (c *Conversation) Status(ctx context.Context) (Status, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	db, defaults := c.hub.workspace.Store(), c.hub.Defaults(c.who)
	stored, _ := db.Find(ctx, c.id) // one with no prompt yet is not stored
	status := Status{
		ID: c.id, Title: stored.Title, Mode: app.Stricter(cmp.Or(c.chosen.Mode, defaults.Mode), c.who.Mode), Model: cmp.Or(c.chosen.Model, defaults.Model),
		Running: c.stopWork != nil, Queued: textsOf(c.queue), Questions: []Question{},
	}
	for _, p := range c.waiting() {
		status.Questions = append(status.Questions, p.Question)
	}
	if c.session != nil {
		status.Mode, status.Model = c.session.Mode(), c.session.Model().ID
		status.Used, status.Window = c.session.Conversation().Context()
	}
	if err := c.catchUp(ctx, false); err != nil {
		return status, err
	}
	status.Events, _ = c.log.state()
	steps, err := plan.Load(ctx, db, c.id)
	if status.Plan = append([]event.Step{}, steps...); err == nil {
		status.Usage, err = db.ConversationUsage(ctx, c.id)
	}
	return status, err
}

// Listed is a conversation in a listing.
type Listed struct {
	store.Hit
	// Running is set during a turn, and Asking while a question waits.
	Running bool `json:"running"`
	Asking  bool `json:"asking"`
}

// List returns the principal's conversations, the latest first, or those that
// have the words of query.
func (h *Hub) List(ctx context.Context, who principals.Principal, query string) ([]Listed, error) {
	filter := store.Filter{Workspace: h.workspace.Dirs().Workspace, Principal: who.Name, Limit: limits.ServedConversations}
	searching := strings.TrimSpace(query) != ""
	var hits []store.Hit
	var err error
	if searching {
		hits, err = h.workspace.Store().Search(ctx, query, filter)
	} else {
		var all []store.Conversation
		all, err = h.workspace.Store().List(ctx, filter)
		for _, c := range all {
			hits = append(hits, store.Hit{Conversation: c})
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for id, c := range h.open { // one with no prompt yet is not stored
		if !searching && c.who.Name == who.Name && !c.wasStored && !slices.ContainsFunc(hits, func(hit store.Hit) bool { return hit.ID == id }) {
			empty := store.Conversation{ID: id, Workspace: filter.Workspace, Principal: who.Name, Created: c.lastUsed, Updated: c.lastUsed}
			hits = slices.Insert(hits, 0, store.Hit{Conversation: empty})
		}
	}
	listed := make([]Listed, len(hits))
	for i, hit := range hits {
		listed[i].Hit = hit
		if c := h.open[hit.ID]; c != nil {
			listed[i].Running, listed[i].Asking = c.activity()
		}
	}
	return listed, err
}
