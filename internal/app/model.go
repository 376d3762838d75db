package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/llm"
)

// ProviderOptions are the settings for opening a model, or the configured one if
// model is empty.
func ProviderOptions(cfg *config.Config, model string) (provider.Options, error) {
	opts := provider.Options{
		Model: cmp.Or(model, cfg.Model), Models: map[string]provider.Override{}, Providers: map[string]provider.Settings{},
		FirstToken: cfg.FirstTokenTimeout, Idle: cfg.IdleTimeout,
		Getenv: cfg.Getenv, Environ: cfg.Environ(), Vault: vault.NewStore(cfg.Dirs.KeyFile()), DataDir: cfg.Dirs.Data,
	}
	for id, m := range cfg.Models {
		opts.Models[id] = provider.Override{
			Like: m.Like, Window: m.Window, MaxOutput: m.MaxOutput, Input: m.InputPrice, Cached: m.CachedPrice, Output: m.OutputPrice, Images: m.Images,
		}
	}
	for name, settings := range cfg.Providers {
		opts.Providers[strings.ToLower(name)] = provider.Settings(settings)
	}
	// The address and the key that were given for one provider must never go to another.
	name := func(id string) string { service, _, _ := strings.Cut(id, ":"); return strings.ToLower(service) }
	if name(opts.Model) == name(cfg.Model) || cfg.Local {
		opts.BaseURL = cfg.BaseURL
	} else {
		opts.OwnKeyOnly = cfg.Model != ""
	}
	if opts.Local = cfg.Local; opts.Model == cfg.Model {
		opts.Window = cfg.ContextWindow
	}
	if cfg.Local {
		return opts, nil // the configured provider may be set aside
	}
	return opts, opts.Providers[name(opts.Model)].Err
}

func (s *Session) openModel(ctx context.Context, model string) (llm.Provider, error) {
	if name, ok := PluginModel(s.Config(), model); ok {
		return s.openPluginModel(name)
	}
	opts, err := ProviderOptions(s.Config(), model)
	if err != nil {
		return nil, &ConfigError{err}
	}
	opts.Vault, opts.Scrubber, opts.Debug, opts.Warn = s.vault, s.scrubber, s.opts.Debug, s.warner("model")
	opts.Capture = s.opts.Capture
	p, err := provider.Open(ctx, opts)
	if err != nil {
		return nil, &ConfigError{err}
	}
	return p, nil
}

// Model describes the model in use. It is the zero value before [Session.Connect].
func (s *Session) Model() llm.Model {
	if p := s.provider(); p != nil {
		return p.Model()
	}
	return llm.Model{}
}

func (s *Session) provider() llm.Provider {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.Conversation(); c != nil {
		return c.Provider()
	}
	return s.firstProvider
}

// needModel opens the configured model, unless the session has one.
func (s *Session) needModel(ctx context.Context) error {
	if s.provider() != nil {
		return nil
	}
	return s.SetModel(ctx, "")
}

// SetModel changes the model from the next request on. Empty means the configured one.
func (s *Session) SetModel(ctx context.Context, model string) error {
	p, err := s.openModel(ctx, model)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.Conversation(); c != nil {
		c.SetProvider(p)
	} else {
		s.firstProvider = p
	}
	return nil
}

// Models lists the models that have a key and, with findLocal, those of the local
// servers that are running. It asks no cloud service.
func (s *Session) Models(ctx context.Context, findLocal bool) (all []provider.Listing, err error) {
	opts, err := ProviderOptions(s.Config(), "")
	if err != nil {
		return nil, err
	}
	if findLocal || opts.Local {
		all, err = provider.List(ctx, opts)
	} else {
		all, err = provider.ListKnown(opts)
	}
	return slices.DeleteFunc(all, func(l provider.Listing) bool { return !l.Available }), err
}

// Effort is how hard the model is asked to think; empty leaves it to the service.
func (s *Session) Effort() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.Conversation(); c != nil {
		return c.Effort()
	}
	return s.firstEffort
}

// SetEffort changes [Session.Effort] from the next request on.
func (s *Session) SetEffort(effort string) error {
	if !slices.Contains([]string{"", "off", "low", "medium", "high"}, effort) {
		return fmt.Errorf("there is no effort %q: use off, low, medium or high", effort)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.Conversation(); c != nil {
		c.SetEffort(effort)
	} else {
		s.firstEffort = effort
	}
	return nil
}
