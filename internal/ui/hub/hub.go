// Package hub runs a workspace's conversations for front ends that connect and
// disconnect, such as a browser or a phone. A turn goes on with nobody watching, its
// events are numbered and kept, and a question waits until it is answered.
package hub

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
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

var errClosing = fmt.Errorf("%w: the conversation is being closed; try again", ErrConflict)

// Hub holds the open conversations of one workspace. It is safe for concurrent use.
type Hub struct {
	workspace *app.Workspace
	// template is what each session's options start from.
	template app.SessionOptions
	lock     *flock.Flock

	// ctx ends when the hub is closed, and working counts the conversations at work.
	ctx     context.Context
	stop    context.CancelFunc
	working sync.WaitGroup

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
	h.ctx, h.stop = context.WithCancel(context.Background())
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
		c.Interrupt() // it takes c.mu, and whoever takes that later sees that h.ctx has ended
	}
	h.working.Wait()
	for _, c := range open {
		err = errors.Join(err, c.close())
	}
	return errors.Join(err, h.lock.Close())
}

// Start makes a conversation. With no mode it takes the workspace's, or the
// principal's ceiling if that is stricter.
func (h *Hub) Start(ctx context.Context, who principals.Principal, chosen Settings) (*Conversation, error) {
	if err := checkMode(who, chosen.Mode); err != nil {
		return nil, err
	}
	c := &Conversation{hub: h, who: who, chosen: chosen}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.register(c); err != nil {
		return nil, errors.Join(err, c.session.Close())
	}
	return c, nil
}

// Conversation returns one of the principal's conversations. Another principal's gives
// [ErrNotFound].
func (h *Hub) Conversation(ctx context.Context, who principals.Principal, id string) (*Conversation, error) {
	notFound := fmt.Errorf("%w: you have no conversation %q", ErrNotFound, id)
	stored, err := h.workspace.Store().Find(ctx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) && ctx.Err() != nil { // a cancelled lookup is no deletion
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
			return nil, errClosing
		}
		if !isStored {
			return nil, notFound
		}
	case c != nil:
		c.lastUsed, c.wasStored = time.Now(), isStored
		return c, nil
	}
	c = &Conversation{hub: h, id: id, who: who, wasStored: true}
	if err := c.loadSettings(ctx); err != nil {
		return nil, err
	}
	return c, h.register(c)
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

// register opens a conversation's log and adds it to the open ones. At the limit, it
// first evicts the idle one that was used longest ago. It needs h.mu.
func (h *Hub) register(c *Conversation) error {
	if len(h.open) >= limits.OpenConversations {
		oldestFirst := slices.SortedFunc(maps.Values(h.open), func(a, b *Conversation) int { return a.lastUsed.Compare(b.lastUsed) })
		if !slices.ContainsFunc(oldestFirst, h.evict) {
			return fmt.Errorf("%w: %d conversations are at work, which is the limit", ErrConflict, len(h.open))
		}
	}
	if err := c.openLog(); err != nil {
		return err
	}
	c.lastUsed, h.open[c.id] = time.Now(), c
	return nil
}

// evict closes a conversation unless it is at work. It needs h.mu.
func (h *Hub) evict(c *Conversation) bool {
	if !c.markClosing() {
		return false
	}
	_ = c.close() // its messages are already stored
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
