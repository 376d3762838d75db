package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

const (
	localServer = "local"
	anyServer   = "compat"
)

// auth sets up a model: it picks a provider, reads the key without showing it, tests it
// with a real request, and only then saves anything.
func (s *session) auth(ctx context.Context, name string) error {
	var options []screen.Item
	for _, service := range provider.Services() {
		if service.DefaultModel != "" {
			options = append(options, screen.Item{Name: service.Name, About: service.DefaultModel})
		}
	}
	options = append(options, describedItems(
		localServer, "Ollama, llama-server or LM Studio on this machine",
		anyServer, "any Chat Completions server")...)
	if strings.EqualFold(name, "ollama") {
		name = localServer
	}
	name, err := s.pick(ctx, "Where does your model run?", name, "", options)
	if err != nil {
		return err
	}
	opts, err := s.askProvider(ctx, name)
	if err == nil {
		opts.Model, err = s.testModel(ctx, opts)
	}
	if err != nil {
		return err
	}
	if err := s.saveProvider(opts, name == localServer || name == anyServer); err != nil {
		return err
	}
	return s.agent.SetModel(ctx, opts.Model)
}

func (s *session) askProvider(ctx context.Context, name string) (opts provider.Options, err error) {
	switch name {
	case localServer:
		return s.findLocal(ctx)
	case anyServer:
		return s.askServer(ctx)
	}
	if opts, err = app.ProviderOptions(s.agent.Config(), name); err != nil {
		return opts, err
	}
	key, err := s.askRequired(ctx, screen.Field{Title: "Paste your " + name + " key. It is not shown.", Secret: true})
	if err != nil {
		return opts, err
	}
	opts.Key, err = vault.CleanKey(key)
	return opts, err
}

func (s *session) findLocal(ctx context.Context) (opts provider.Options, err error) {
	opts.Getenv = s.agent.Config().Getenv
	if opts.BaseURL, err = s.screen.Ask(ctx, screen.Field{Title: "The server's address. Enter looks at the usual ports."}); err != nil {
		return opts, err
	}
	for _, server := range provider.FindLocal(ctx, opts) {
		if server.Model != "" {
			s.note("Found %s at %s.", server.Kind, server.BaseURL)
			opts.Model, opts.BaseURL = server.Model, server.BaseURL
			return opts, nil
		}
	}
	return opts, errors.New("no local server with a model answered; start Ollama, llama-server or LM Studio, and load a model")
}

func (s *session) askServer(ctx context.Context) (opts provider.Options, err error) {
	opts.Model = anyServer
	if opts.BaseURL, err = s.askRequired(ctx, screen.Field{Title: "The server's base URL, as in http://localhost:8080/v1"}); err != nil {
		return opts, err
	}
	if opts.Key, err = s.screen.Ask(ctx, screen.Field{Title: "Its key, if it needs one. It is not shown.", Secret: true}); err == nil && opts.Key != "" {
		opts.Key, err = vault.CleanKey(opts.Key)
	}
	if err != nil {
		return opts, err
	}
	var names []string
	listings, _ := provider.Ask(ctx, opts) // not every server lists its models; testModel reports a real problem
	for _, l := range listings {
		names = append(names, l.ID)
	}
	switch len(names) {
	case 0:
		opts.Model, err = s.askRequired(ctx, screen.Field{Title: "The model's name"})
		opts.Model = anyServer + ":" + opts.Model
	case 1:
		opts.Model = names[0]
	default:
		opts.Model, err = s.pick(ctx, "Model", "", "", items(names...))
	}
	return opts, err
}

// testModel sends a request to the model, and returns its full name.
func (s *session) testModel(ctx context.Context, opts provider.Options) (string, error) {
	s.setBusy("Testing")
	defer s.setBusy("")
	ctx, cancel := context.WithTimeout(ctx, limits.KeyTest)
	defer cancel()
	s.agent.Scrubber().Add(opts.Key)
	opts.Scrubber = s.agent.Scrubber()
	model, err := provider.Check(ctx, opts)
	if err != nil {
		return "", fmt.Errorf("the test failed, so nothing was saved: %w", err)
	}
	return model.ID, nil
}

func (s *session) saveProvider(opts provider.Options, saveURL bool) error {
	dirs := s.agent.Dirs()
	name, _, _ := strings.Cut(opts.Model, ":")
	if saveURL {
		if err := config.Set(dirs, "providers."+name+".base_url", opts.BaseURL); err != nil {
			return err
		}
	}
	if opts.Key != "" {
		place, err := s.agent.Vault().Set(name, opts.Key)
		if err != nil {
			return err
		}
		if place == vault.InFile {
			s.note("There is no keyring here, so the key is in %s, which only you can read.", dirs.Show(dirs.KeyFile()))
		} else {
			s.note("The key is in your keyring.")
		}
		s.warnOfOtherKey(name)
	}
	if err := config.Set(dirs, "model", opts.Model); err != nil {
		return err
	}
	s.note("%s works, and is saved as your model in %s.", opts.Model, dirs.Show(dirs.UserConfig()))
	return nil
}

func (s *session) warnOfOtherKey(name string) {
	service, _ := provider.Find(name) // it has just passed the test
	for _, variable := range service.KeyVariables {
		if s.agent.Config().Getenv(variable) != "" {
			s.warn("%s is set, and wins over the saved key until you unset it.", variable)
		}
	}
}
