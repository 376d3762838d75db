package app

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
)

// askModel serves host.Ask with the model and the budget of the caller's session.
func (w *Workspace) askModel(ctx context.Context, callerID, callID, question string) (string, error) {
	from, err := w.sessions.find(callerID)
	if err != nil {
		return "", err
	}
	s := from.session
	if err := s.needModel(ctx); err != nil { // the user may call a plugin outside a conversation
		return "", err
	}
	model := s.provider()
	req := llm.Request{System: prompt("plugin_ask"), Messages: []llm.Message{{Role: llm.User, Text: s.Scrub(question)}}}
	for attempt := 1; ; attempt++ {
		if err := cmp.Or(ctx.Err(), s.budget()); err != nil {
			return "", err
		}
		reply, err := model.Stream(ctx, req, func(llm.Delta) {})
		if reply.Usage != (llm.Usage{}) {
			s.observe(s.ID(), event.Event{Type: event.Usage, Parent: callID, Model: model.Model().ID, Usage: &reply.Usage})
		}
		failure, classified := errors.AsType[*llm.Error](err)
		switch {
		case err == nil && reply.Truncated:
			return "", errors.New("host.Ask: the answer passed the model's output limit; ask for less")
		case err == nil:
			return s.Scrub(reply.Message.Text), nil
		case !classified || !failure.Retry || attempt == limits.Attempts || failure.RetryAfter > limits.RetryAfter:
			return "", errors.New("host.Ask: " + s.Scrub(err.Error()))
		}
		select {
		case <-time.After(max(limits.RetryDelay<<(attempt-1), failure.RetryAfter)):
		case <-ctx.Done():
		}
	}
}

// PluginModel returns NAME if the model, or else the configured one, is
// "plugin:NAME". In local mode it never is, since a plugin may reach any service.
func PluginModel(cfg *config.Config, model string) (name string, ok bool) {
	service, name, _ := strings.Cut(cmp.Or(model, cfg.Model), ":")
	return name, strings.EqualFold(service, "plugin") && !cfg.Local
}

func (s *Session) openPluginModel(name string) (llm.Provider, error) {
	p, err := s.forge.Provider(name)
	if err != nil {
		return nil, &ConfigError{err}
	}
	cfg, model := s.Config(), p.Model()
	if model.Window = cfg.Models[model.ID].Window; model.ID == cfg.Model {
		model.Window = cmp.Or(cfg.ContextWindow, model.Window)
	}
	return describedModel{p, model}, nil
}

// describedModel is a provider with what the settings say of its model.
type describedModel struct {
	llm.Provider
	model llm.Model
}

func (d describedModel) Model() llm.Model { return d.model }
