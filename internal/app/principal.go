package app

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/trust"
)

// Spending sums the cost of requests, in US dollars. Sessions that share one
// share the cost limit.
type Spending struct {
	mu      sync.Mutex
	dollars float64
}

func (s *Spending) add(dollars float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dollars += dollars
}

func (s *Spending) total() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dollars
}

// Stricter returns the stricter of two modes. An empty ceiling is none.
func Stricter(mode, ceiling trust.Mode) trust.Mode {
	order := []trust.Mode{trust.ReadOnly, trust.Manual, trust.Auto, trust.Full}
	if ceiling != "" && slices.Index(order, ceiling) < slices.Index(order, mode) {
		return ceiling
	}
	return mode
}

// isGuest reports whether the session works for someone other than the owner.
func (s *Session) isGuest() bool { return s.Principal() != Owner }

// refuseGuest stops a guest from forging, which approves the new tool for everyone.
func (s *Session) refuseGuest(req trust.Request) error {
	if tool, _ := s.registry.Lookup(req.Tool); s.isGuest() && tool.Kind == "forge" {
		return fmt.Errorf("%w: only the owner can save a tool", trust.ErrRefused)
	}
	return nil
}

// mayResume keeps each conversation to one principal, so that its record says
// whom every prompt and call came from.
func (s *Session) mayResume(c store.Conversation) error {
	if c.Principal != s.Principal() {
		return fmt.Errorf("conversation %s belongs to %s; go on in a copy: mentask sessions fork %[1]s", c.ID, c.Principal)
	}
	return nil
}

// Release lets another process open the conversation while this session is idle.
// Call [Session.Reclaim] before the next turn.
func (s *Session) Release() { s.store.Release(s.ID()) }

// Reclaim makes the session the conversation's one writer again. With reload it
// first takes in what another process has added.
func (s *Session) Reclaim(ctx context.Context, reload bool) error {
	if reload {
		return s.Resume(ctx, s.ID())
	}
	return s.store.Claim(s.ID())
}
