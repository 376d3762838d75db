// Package provider opens a model at any of the supported services.
//
// The adapters below it only translate. What holds for every service is here:
// choosing one, timeouts, declaring tools, checking calls, and cost.
package provider

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/anthropic"
	"github.com/mentask-go/mentask/internal/provider/chat"
	"github.com/mentask-go/mentask/internal/provider/gemini"
	"github.com/mentask-go/mentask/internal/provider/ollama"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/responses"
	"github.com/mentask-go/mentask/internal/provider/schema"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/llm"
)

// Options says which model to open. Every field may be left out.
type Options struct {
	// Model is "provider:name", or a provider alone for its default model.
	// When it is empty, the first provider that has a key is taken.
	Model string
	// BaseURL replaces the provider's own address.
	BaseURL string
	// Local finds a server on this machine and calls no cloud service. A Model
	// at a cloud service is passed over.
	Local bool
	// Window replaces the context size.
	Window int
	// Providers holds the user's settings, by provider name.
	Providers map[string]Settings
	// Models corrects or extends the table of windows and prices. A key is
	// "provider:name", or a name alone.
	Models map[string]Override
	// FirstToken and Idle replace the timeouts for the start of a reply and for
	// silence within one.
	FirstToken, Idle time.Duration

	// Key is used in place of any other key.
	Key string
	// OwnKeyOnly passes over MENTASK_API_KEY, which was set for another provider.
	OwnKeyOnly bool
	// Getenv is asked for the variables that hold keys and addresses.
	Getenv func(name string) string
	// Environ is the environment of a key command.
	Environ []string
	// DataDir keeps the updated catalogue and what was learned of servers. If it
	// is empty, nothing is kept.
	DataDir string
	// Vault is asked for a key that no variable holds.
	Vault *vault.Store
	// Scrubber is told the key in use and the stored ones, and cleans errors and the debug log.
	Scrubber *vault.Scrubber

	// Debug gets each request and each event of its answer.
	Debug io.Writer
	// Capture is a folder that gets the body of each request, scrubbed.
	Capture string
	// Warn is told, once each, of what was guessed or adapted, of tools that cannot
	// be declared, and of a server that seems to drop part of the prompt.
	Warn func(text string)

	// ports replaces the addresses where local servers are looked for, in tests.
	ports []string
}

// Settings are the user's for one provider. A variable outranks them.
type Settings struct {
	BaseURL, APIKey string
	// KeyCommand prints the key.
	KeyCommand string
	// Protocol is "chat", "responses", "anthropic" or "gemini". If it is empty, a
	// built-in provider keeps its own, and any other speaks "chat".
	Protocol string
	// Headers go with every request.
	Headers map[string]string
	// Err is a fault in these settings, which matters only if they are used.
	Err error
}

func (o Options) override(id string) Override {
	if override, ok := o.Models[id]; ok {
		return override
	}
	_, name, _ := strings.Cut(id, ":")
	return o.Models[name]
}

func (o Options) getenv(name string) string {
	if o.Getenv == nil || o.OwnKeyOnly && name == anyKeyVariable {
		return ""
	}
	return strings.TrimSpace(o.Getenv(name))
}

// Open returns the model that opts describe. It uses the network only to ask a
// local server what it has loaded. Every error is one of configuration, and
// wraps [ErrNoModel] if there is none at all.
func Open(ctx context.Context, opts Options) (llm.Provider, error) {
	opts.Scrubber = cmp.Or(opts.Scrubber, &vault.Scrubber{})
	opts.Vault.Conceal(opts.Scrubber)
	t, err := choose(ctx, opts)
	if err != nil {
		return nil, err
	}
	t.ID = t.service.Name + ":" + t.Model
	file := memoryOf(opts, t.BaseURL)
	learned := file.read()
	if !t.local && t.service.protocol != protocolOllama { // those were just asked
		t.facts.takeListed(learned.Listed, t.Model)
	}
	if err := t.facts.apply(opts, opts.override(t.ID)); err != nil {
		return nil, fmt.Errorf("the settings for %s: %w", t.ID, err)
	}
	t.Shape = cmp.Or(t.facts.shape, t.Model)
	t.facts.guessedWindow = t.facts.guessedWindow && opts.Window == 0
	c := &client{
		target: t, scrubber: opts.Scrubber, warnings: warnings{tell: opts.Warn}, memory: file,
		firstToken: limits.FirstToken, idle: limits.StreamIdle, selfHosted: t.service.Local, window: cmp.Or(opts.Window, t.facts.window),
		form: form{quirks: learned.quirks(quirk.Of(t.operator.Name), t.Model), pictures: t.operator.pictures.orDefault(), key: t.Key},
	}
	c.newAdapter = c.adapterFor
	if c.selfHosted {
		c.firstToken, c.idle = limits.LocalFirstToken, limits.LocalStreamIdle
	}
	c.firstToken, c.idle = cmp.Or(opts.FirstToken, c.firstToken), cmp.Or(opts.Idle, c.idle)
	if t.local || t.service.protocol == protocolOllama || t.service.protocol == protocolGemini {
		c.dialect = schema.Simple
	}
	if guess := t.facts.guess(t.ID); guess != "" {
		c.warnings.once(guess)
	}
	return c, nil
}

// Unpriced reports whether p is a model of this package whose requests have no
// known cost.
func Unpriced(p llm.Provider) bool {
	c, ours := p.(*client)
	return ours && len(c.facts.prices) == 0 && c.operator.Name != "openrouter" // which reports each cost
}

func (c *client) adapterFor(e wire.Endpoint) wire.Adapter {
	switch c.service.protocol {
	case protocolResponses:
		if !e.Quirks.Has(quirk.ChatOnly) || e.BaseURL == c.service.BaseURL {
			return responses.Adapter{Endpoint: e}
		}
	case protocolGemini:
		return gemini.Adapter{Endpoint: e}
	case protocolAnthropic:
		return anthropic.Adapter{Endpoint: e}
	case protocolOllama:
		return ollama.Adapter{Endpoint: e, Window: c.window, Thinks: c.facts.thinks}
	}
	return chat.Adapter{Endpoint: e}
}

func choose(ctx context.Context, opts Options) (target, error) {
	service, name, err := opts.parseModel(opts.Model)
	if err != nil {
		return target{}, err
	}
	if opts.Local {
		return chooseLocal(ctx, opts, service, name)
	}
	if service.Name == "" {
		if service, err = firstWithKey(opts); err != nil {
			return target{}, err
		}
	}
	t, err := connect(ctx, opts, service)
	if err != nil {
		return target{}, err
	}
	t.Model = cmp.Or(name, service.DefaultModel)
	if service.protocol == protocolOllama {
		return describeOllama(ctx, t, false)
	}
	if t.Model == "" {
		return target{}, fmt.Errorf("name the model, as in %s:NAME; `mentask models %[1]s` lists them", service.Name)
	}
	if t.operator.Name != "compat" { // whose names say nothing of how a model is served
		t.facts = lookUp(opts.Catalog(), t.operator, t.Model)
	}
	return t, nil
}

func (o Options) parseModel(model string) (service Service, name string, err error) {
	if model = strings.TrimSpace(model); model == "" {
		return Service{}, "", nil
	}
	prefix, name, _ := strings.Cut(model, ":")
	if service, err = o.Find(prefix); err != nil {
		return Service{}, "", fmt.Errorf("a model is written PROVIDER:NAME, and in %q %w", model, err)
	}
	return service, strings.TrimSpace(name), nil
}
