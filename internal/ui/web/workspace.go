package web

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/ui/hub"
	"github.com/mentask-go/mentask/trust"
)

type identity struct {
	principals.Principal
	Workspace string `json:"workspace"`
	Version   string `json:"version"`
	Owner     bool   `json:"owner"`
	// DefaultMode and DefaultModel are those of a new conversation.
	DefaultMode  trust.Mode `json:"default_mode"`
	DefaultModel string     `json:"default_model"`
	Suggestions  []string   `json:"suggestions"`
}

func (s *Server) me(r request, _ none) (identity, error) {
	defaults := s.hub.Defaults(r.who)
	return identity{r.who, s.hub.Workspace().Dirs().Workspace, s.version, r.who.IsOwner(), defaults.Mode, defaults.Model, orEmpty(s.suggestions)}, nil
}

func models(r request, session *app.Session, _ none) ([]provider.Listing, error) {
	all, err := session.Models(r.Context(), false)
	return orEmpty(all), err
}

type command struct {
	Name string `json:"name"`
	// Kind is "skill", "command" or "plugin".
	Kind        string `json:"kind"`
	Description string `json:"description"`
	Hint        string `json:"hint,omitempty"`
}

func (s *Server) commands(request, none) ([]command, error) {
	w, all := s.hub.Workspace(), []command{}
	for _, d := range w.Project().Invocable() {
		all = append(all, command{d.Name, string(d.Kind), d.Description, d.Hint})
	}
	for _, p := range w.Forge().List() {
		if p.Status == "loaded" {
			all = append(all, command{Name: p.Name, Kind: "plugin", Description: p.Description})
		}
	}
	return all, nil
}

type link struct {
	// Path is appended to whichever address the other browser uses for the server.
	Path string `json:"path"`
}

func (s *Server) link(request, none) (link, error) { return link{s.access.newLink()}, nil }

func (s *Server) usage(r request, _ none) ([]store.Totals, error) {
	days, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("days"), "30"))
	if err != nil || days < 1 {
		return nil, fmt.Errorf("%w: days is a whole number above zero", hub.ErrInvalid)
	}
	totals, err := s.hub.Workspace().Store().PrincipalUsage(r.Context(), r.who.Name, time.Now().AddDate(0, 0, -days))
	return orEmpty(totals), err
}
