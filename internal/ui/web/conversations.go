package web

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

func (s *Server) start(r request, in hub.Settings) (hub.Status, error) {
	c, err := s.hub.Start(r.Context(), r.who, in)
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

type sendResult struct {
	Queued bool `json:"queued"`
}

func send(r request, c *hub.Conversation, in hub.Prompt) (sendResult, error) {
	queued, err := c.Send(r.Context(), in)
	return sendResult{queued}, err
}

func answer(r request, c *hub.Conversation, in hub.Reply) (none, error) {
	return none{}, c.Answer(r.PathValue("question"), in)
}

type interruptResult struct {
	Unsent []string `json:"unsent"`
}

func interrupt(_ request, c *hub.Conversation, _ none) (interruptResult, error) {
	return interruptResult{c.Interrupt()}, nil
}

func history(r request, c *hub.Conversation, _ none) (hub.History, error) {
	before, err := strconv.ParseInt(cmp.Or(r.URL.Query().Get("before"), "0"), 10, 64)
	if err != nil || before < 0 {
		return hub.History{}, fmt.Errorf("%w: before takes the number of an event", hub.ErrInvalid)
	}
	return c.History(r.Context(), before)
}

type compactRequest struct {
	// Focus says what the summary should keep.
	Focus string `json:"focus,omitempty"`
}

func compact(r request, c *hub.Conversation, in compactRequest) (none, error) {
	return none{}, c.Do(r.Context(), func(ctx context.Context, s *app.Session) error {
		return asConflict(s.Conversation().Compact(ctx, in.Focus))
	})
}

type keepRequest struct {
	// Words are what follows "/keep" in the terminal, the plugin's name first.
	Words string `json:"words"`
}

func keep(r request, c *hub.Conversation, in keepRequest) (none, error) {
	if strings.TrimSpace(in.Words) == "" {
		return none{}, fmt.Errorf("%w: the tool needs a name", hub.ErrInvalid)
	}
	return none{}, c.Do(r.Context(), func(ctx context.Context, s *app.Session) error {
		if res := s.Keep(ctx, in.Words); res.IsError {
			return fmt.Errorf("%w: %s", hub.ErrConflict, res.Content)
		}
		return nil
	})
}
