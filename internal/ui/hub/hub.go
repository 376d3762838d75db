// Package hub runs a workspace's conversations for front ends that come and go,
// such as a browser or a phone. A turn goes on with nobody watching, its events
// are numbered and kept, and a question waits until it is answered.
package hub

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/store"
)

// The errors that a front end tells apart. Each is wrapped with the details.
var (
	ErrNotFound  = errors.New("not found")
	ErrForbidden = errors.New("not allowed")
	ErrInvalid   = errors.New("invalid")
	ErrConflict  = errors.New("not now")
)

// Hub holds the open conversations of one workspace. It is safe for concurrent use.
type Hub struct {
	workspace *app.Workspace
	// template is what each session's options start from.
	template app.SessionOptions
	lock     *flock.Flock

	life  context.Context
	stop  context.CancelFunc
	turns sync.WaitGroup

	mu   sync.Mutex
	open map[string]*Conversation

	spendingMu sync.Mutex
	spending   map[string]*app.Spending
}

// New returns the hub of a workspace, which has at most one. It must be closed.
func New(w *app.Workspace, template app.SessionOptions) (*Hub, error) {
	if err := os.MkdirAll(w.Dirs().Server(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(w.Dirs().Server(), "lock"))
	if held, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, fmt.Errorf("another mentask serves %s already; stop that one first", w.Dirs().Workspace)
	}
	h := &Hub{workspace: w, template: template, lock: lock, open: map[string]*Conversation{}, spending: map[string]*app.Spending{}}
	h.life, h.stop = context.WithCancel(context.Background())
	return h, nil
}

// Workspace is what the hub's conversations share.
func (h *Hub) Workspace() *app.Workspace { return h.workspace }

// Close interrupts the running turns, and waits for them.
func (h *Hub) Close() (err error) {
	h.stop()
	h.mu.Lock()
	open := slices.Collect(maps.Values(h.open))
	h.mu.Unlock()
	for _, c := range open {
		c.Interrupt() // once it has had the lock, no turn can start
	}
	h.turns.Wait()
	for _, c := range open {
		err = errors.Join(err, c.close())
	}
	return errors.Join(err, h.lock.Close())
}

// Start makes a conversation. With no mode it takes the workspace's, or the
// principal's ceiling if that is stricter.
func (h *Hub) Start(ctx context.Context, who principals.Principal, chosen Settings) (*Conversation, error) {
	if err := allowMode(who, chosen.Mode); err != nil {
		return nil, err
	}
	c := &Conversation{hub: h, who: who, chosen: chosen}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.admit(c); err != nil {
		return nil, errors.Join(err, c.session.Close())
	}
	return c, nil
}

// Conversation returns one of the principal's own. To them, another's does not exist.
func (h *Hub) Conversation(ctx context.Context, who principals.Principal, id string) (*Conversation, error) {
	notFound := fmt.Errorf("%w: you have no conversation %q", ErrNotFound, id)
	stored, err := h.workspace.Store().Find(ctx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) && ctx.Err() != nil {
		return nil, err
	}
	isStored := err == nil && stored.ID == id && stored.Workspace == h.workspace.Dirs().Workspace && stored.Principal == who.Name

	h.mu.Lock()
	defer h.mu.Unlock()
	c := h.open[id]
	switch {
	case c != nil && c.who.Name != who.Name, c == nil && !isStored:
		return nil, notFound
	case c != nil && (c.who != who || c.wasStored && !isStored):
		// The principal has a new ceiling, or the conversation was deleted.
		if !h.evict(c) {
			c.Interrupt()
			return nil, fmt.Errorf("%w: the conversation is being closed; try again", ErrConflict)
		}
		if !isStored {
			return nil, notFound
		}
	case c != nil:
		c.used, c.wasStored = time.Now(), isStored
		return c, nil
	}
	c = &Conversation{hub: h, id: id, who: who, wasStored: true}
	if err := c.loadSettings(ctx); err != nil {
		return nil, err
	}
	return c, h.admit(c)
}

// WithSession runs work that belongs to no conversation, such as listing routines,
// in a session that has no model.
func (h *Hub) WithSession(who principals.Principal, work func(*app.Session) error) error {
	s, err := h.workspace.NewSession(app.SessionOptions{Principal: who.Name, Ceiling: who.Mode})
	if err != nil {
		return err
	}
	return errors.Join(work(s), s.Close())
}

// admit opens a conversation's log, making room for it if need be. It needs h.mu.
func (h *Hub) admit(c *Conversation) error {
	if len(h.open) >= limits.OpenConversations {
		oldestFirst := slices.SortedFunc(maps.Values(h.open), func(a, b *Conversation) int { return a.used.Compare(b.used) })
		if !slices.ContainsFunc(oldestFirst, h.evict) {
			return fmt.Errorf("%w: %d conversations are at work, which is the limit", ErrConflict, len(h.open))
		}
	}
	if err := c.openLog(); err != nil {
		return err
	}
	c.used, h.open[c.id] = time.Now(), c
	return nil
}

// evict closes a conversation unless it is at work. It needs h.mu.
func (h *Hub) evict(c *Conversation) bool {
	if !c.retire() {
		return false
	}
	_ = c.close() // all that it said is stored
	delete(h.open, c.id)
	return true
}

func (h *Hub) spendingOf(name string) *app.Spending {
	h.spendingMu.Lock()
	defer h.spendingMu.Unlock()
	if h.spending[name] == nil {
		h.spending[name] = new(app.Spending)
	}
	return h.spending[name]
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
			empty := store.Conversation{ID: id, Workspace: filter.Workspace, Principal: who.Name, Created: c.used, Updated: c.used}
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
