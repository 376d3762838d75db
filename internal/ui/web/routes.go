package web

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

func (s *Server) routes() []route {
	const get, post, patch = http.MethodGet, http.MethodPost, http.MethodPatch
	const ok, created, accepted = http.StatusOK, http.StatusCreated, http.StatusAccepted
	return []route{
		newRoute(get, "/openapi.json", "Describe every route", ok, s.describe),
		newRoute(get, "/me", "Say who the caller is, and what is served", ok, s.me),
		newRoute(post, "/links", "Make a link that signs one more browser in as the owner; owner only", created, ownerOnly(s.link)),
		newRoute(get, "/usage", "Sum the caller's requests by day and model, over the last 30 days or as many as given", ok, s.usage, "days"),

		newRoute(post, "/sessions", "Make a conversation", created, s.start),
		newRoute(get, "/sessions", "List the caller's conversations, or those with the words in q", ok, s.list, "q"),
		newRoute(get, "/sessions/{id}", "Give a conversation's mode, model, context and cost", ok, inConversation(s, status)),
		newRoute(patch, "/sessions/{id}", "Change a conversation's mode or model", ok, inConversation(s, configure)),
		newRoute(post, "/sessions/{id}/prompts", "Start a turn, or queue the text", accepted, inConversation(s, send)),
		newRoute(post, "/sessions/{id}/questions/{question}", "Answer a question; the first answer wins", ok, inConversation(s, answer)),
		newRoute(post, "/sessions/{id}/interrupt", "Stop the turn, and take back the prompts that wait", ok, inConversation(s, interrupt)),
		{
			method: get, path: "/sessions/{id}/events", query: []string{"after"}, status: ok, serve: s.events,
			summary: "Follow a conversation from its beginning, or after the event that Last-Event-ID or after names",
		},
	}
}

type identity struct {
	principals.Principal
	Workspace string `json:"workspace"`
	Version   string `json:"version"`
}

func (s *Server) me(r request, _ none) (identity, error) {
	return identity{r.who, s.hub.Workspace().Dirs().Workspace, s.version}, nil
}

type link struct {
	// Path follows whichever address the other browser knows the server by.
	Path string `json:"path"`
}

func (s *Server) link(request, none) (link, error) { return link{s.access.newLink()}, nil }

func (s *Server) usage(r request, _ none) ([]store.Totals, error) {
	days := 30
	if text := r.URL.Query().Get("days"); text != "" {
		var err error
		if days, err = strconv.Atoi(text); err != nil || days < 1 {
			return nil, fmt.Errorf("%w: days is a whole number above zero", hub.ErrInvalid)
		}
	}
	w := s.hub.Workspace()
	totals, err := w.Store().PrincipalUsage(r.Context(), r.who.Name, time.Now().AddDate(0, 0, -days))
	return append([]store.Totals{}, totals...), err
}

func (s *Server) start(r request, in hub.Settings) (hub.Status, error) {
	c, err := s.hub.Start(r.Context(), r.who, in.Mode)
	if err != nil {
		return hub.Status{}, err
	}
	return configure(r, c, in)
}

func (s *Server) list(r request, _ none) ([]hub.Listed, error) {
	return s.hub.List(r.Context(), r.who, r.URL.Query().Get("q"))
}

func status(r request, c *hub.Conversation, _ none) (hub.Status, error) { return c.Status(r.Context()) }

func configure(r request, c *hub.Conversation, in hub.Settings) (hub.Status, error) {
	if in != (hub.Settings{}) {
		if err := c.Configure(r.Context(), in); err != nil {
			return hub.Status{}, err
		}
	}
	return c.Status(r.Context())
}

type sent struct {
	Queued bool `json:"queued"`
}

func send(r request, c *hub.Conversation, in hub.Prompt) (sent, error) {
	queued, err := c.Send(r.Context(), in)
	return sent{queued}, err
}

func answer(r request, c *hub.Conversation, in hub.Reply) (none, error) {
	return none{}, c.Answer(r.PathValue("question"), in)
}

type interrupted struct {
	Unsent []string `json:"unsent"`
}

func interrupt(_ request, c *hub.Conversation, _ none) (interrupted, error) {
	return interrupted{c.Interrupt()}, nil
}
