package web

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

type trustItem struct {
	app.ReviewEntry
	Approved bool `json:"approved"`
	// Digest is sent back to approve the item.
	Digest string `json:"digest"`
}

type trustReview struct {
	Folder  string `json:"folder"`
	Trusted bool   `json:"trusted"`
	// Problem is set if broken settings keep anything from being approved.
	Problem string      `json:"problem,omitempty"`
	Items   []trustItem `json:"items"`
	// Rules are those that "always" answers have saved.
	Rules []string `json:"rules"`
}

func (s *Server) trust(request, none) (trustReview, error) {
	w := s.hub.Workspace()
	review := w.Review()
	out := trustReview{Folder: review.Folder, Trusted: review.Trusted, Items: []trustItem{}, Rules: []string{}}
	if review.Err != nil {
		out.Problem = w.Scrub(review.Err.Error())
	}
	for i, e := range slices.Concat(review.Pending, w.InForce()) {
		digest := fingerprint(e.Content)
		e.Summary, e.Content, e.Diff = w.Scrub(e.Summary), w.Scrub(e.Content), w.Scrub(e.Diff)
		out.Items = append(out.Items, trustItem{e, i >= len(review.Pending), digest})
	}
	for _, rule := range w.SavedRules() {
		out.Rules = append(out.Rules, w.Scrub(rule.Text))
	}
	return out, nil
}

type trustRequest struct {
	Trusted *bool `json:"trusted"`
}

func (s *Server) trustFolder(_ request, in trustRequest) (none, error) {
	w := s.hub.Workspace()
	switch {
	case in.Trusted == nil:
		return none{}, fmt.Errorf("%w: trusted is true or false", hub.ErrInvalid)
	case *in.Trusted:
		return none{}, asConflict(w.Approve(app.Review{Err: w.Review().Err}))
	}
	return none{}, w.Untrust()
}

type namedItem struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Digest is needed only to approve.
	Digest string `json:"digest,omitempty"`
}

func (n namedItem) find(entries []app.ReviewEntry, state string) (app.ReviewEntry, error) {
	i := slices.IndexFunc(entries, func(e app.ReviewEntry) bool { return e.Kind == n.Kind && e.Name == n.Name && e.Content != "" })
	if i < 0 {
		return app.ReviewEntry{}, fmt.Errorf("%w: no %s %q %s", hub.ErrNotFound, n.Kind, n.Name, state)
	}
	return entries[i], nil
}

func (s *Server) approve(_ request, in namedItem) (none, error) {
	w := s.hub.Workspace()
	review := w.Review()
	entry, err := in.find(review.Pending, "awaits approval")
	switch {
	case err != nil:
		return none{}, err
	case !review.Trusted:
		return none{}, asConflict(errors.New("trust the folder first"))
	case in.Digest != fingerprint(entry.Content):
		return none{}, errChanged
	}
	review.Pending = []app.ReviewEntry{entry}
	return none{}, asConflict(w.Approve(review))
}

func (s *Server) revoke(_ request, in namedItem) (none, error) {
	w := s.hub.Workspace()
	entry, err := in.find(w.InForce(), "is approved")
	if err != nil {
		return none{}, err
	}
	return none{}, asConflict(w.Revoke(entry))
}
