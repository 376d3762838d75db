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
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/anthropic"
	"github.com/mentask-go/mentask/internal/provider/chat"
	"github.com/mentask-go/mentask/internal/provider/gemini"
	"github.com/mentask-go/mentask/internal/provider/ollama"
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
	// Getenv is asked for key variables and OLLAMA_HOST, and for nothing else.
	Getenv func(name string) string
	// Vault is asked for a key that no variable holds.
	Vault *vault.Store
	// Scrubber is told the key in use and the stored ones, and cleans errors and the debug log.
	Scrubber *vault.Scrubber

	// Debug gets each request and each event of its answer.
	Debug io.Writer
	// Warn is told, once each, of tools that cannot be declared and of a server
	// that seems to drop part of the prompt.
	Warn func(text string)

	// ports replaces the addresses where local servers are looked for, in tests.
	ports []string
}

// Settings are the user's for one provider. A variable outranks them.
type Settings struct {
	BaseURL, APIKey string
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
	if err := t.facts.apply(opts.override(t.ID)); err != nil {
		return nil, fmt.Errorf("the settings for %s: %w", t.ID, err)
	}
	c := &client{
		target: t, adapter: t.adapter(opts), scrubber: opts.Scrubber, warnings: warnings{tell: opts.Warn},
		firstToken: limits.FirstToken, idle: limits.StreamIdle,
		selfHosted: t.service.Name == "compat" || t.service.Name == "ollama",
	}
	if c.selfHosted {
		c.firstToken, c.idle = limits.LocalFirstToken, limits.LocalStreamIdle
	}
	c.firstToken, c.idle = cmp.Or(opts.FirstToken, c.firstToken), cmp.Or(opts.Idle, c.idle)
	if t.local || t.service.Name == "ollama" || t.service.Name == "gemini" {
		c.tools.dialect = schema.Simple
	}
	c.window.Store(int64(cmp.Or(opts.Window, t.facts.window)))
	return c, nil
}

// target is a model whose address and key are settled.
type target struct {
	wire.Endpoint
	service Service
	// keySource says where the key came from, for when it is refused.
	keySource string
	facts     facts
	local     bool
}

func (t target) adapter(opts Options) wire.Adapter {
	switch t.service.Name {
	case "openai":
		return &responses.Adapter{Endpoint: t.Endpoint}
	case "gemini":
		return gemini.Adapter{Endpoint: t.Endpoint}
	case "anthropic":
		return anthropic.Adapter{Endpoint: t.Endpoint}
	case "ollama":
		return ollama.Adapter{Endpoint: t.Endpoint, Window: cmp.Or(opts.Window, t.facts.window), Thinks: t.facts.thinks}
	case "deepseek":
		return chat.Adapter{Endpoint: t.Endpoint, Dialect: chat.DeepSeek}
	case "openrouter":
		return chat.Adapter{Endpoint: t.Endpoint, Dialect: chat.OpenRouter}
	}
	return chat.Adapter{Endpoint: t.Endpoint}
}

func choose(ctx context.Context, opts Options) (target, error) {
	service, name, err := parseModel(opts.Model)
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
	t, err := connect(opts, service)
	if err != nil {
		return target{}, err
	}
	t.Model = cmp.Or(name, service.DefaultModel)
	if service.Name == "ollama" {
		return describeOllama(ctx, t, false)
	}
	if t.Model == "" {
		return target{}, fmt.Errorf("name the model, as in %s:NAME; `mentask models %[1]s` lists them", service.Name)
	}
	t.facts = lookUp(service.Name + ":" + t.Model)
	return t, nil
}

func parseModel(model string) (service Service, name string, err error) {
	if model = strings.TrimSpace(model); model == "" {
		return Service{}, "", nil
	}
	prefix, name, _ := strings.Cut(model, ":")
	if service, err = Find(prefix); err != nil {
		return Service{}, "", fmt.Errorf("a model is written PROVIDER:NAME, and in %q %w", model, err)
	}
	return service, strings.TrimSpace(name), nil
}

// connect settles a service's address and key.
func connect(opts Options, service Service) (t target, err error) {
	settings := opts.Providers[service.Name]
	if settings.Err != nil {
		return t, settings.Err
	}
	t.service, t.HTTP = service, newTransport(opts)
	t.HTTP.Header = settings.Headers
	address := addressOf(opts, service)
	if address == "" {
		return t, fmt.Errorf("%s needs the server's address; add --base-url, such as http://localhost:8080/v1", service.Name)
	}
	if t.BaseURL, err = cleanURL(address); err != nil {
		return t, err
	}
	if service.Name == "ollama" {
		t.BaseURL = rootOf(t.BaseURL)
	}
	if t.Key, t.keySource, err = findKey(opts, service); err != nil {
		return t, err
	}
	// A gateway may take its credentials in a header of its own.
	if t.Key == "" && !service.Local && len(settings.Headers) == 0 {
		return t, fmt.Errorf("%s needs a key; set %s, or run `mentask auth login %[1]s`", service.Name, service.KeyVariables[0])
	}
	return t, nil
}

func addressOf(opts Options, service Service) string {
	address := opts.BaseURL
	if service.Name == "ollama" {
		address = cmp.Or(address, ollamaHost(opts))
	}
	return cmp.Or(address, opts.Providers[service.Name].BaseURL, service.BaseURL)
}

func cleanURL(address string) (string, error) {
	address = strings.TrimSpace(address)
	u, err := url.Parse(address)
	switch {
	case err == nil && (u.User != nil || u.RawQuery != ""):
		return "", fmt.Errorf("the base URL for %s holds a password or a query; give the key in %s", u.Host, anyKeyVariable)
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return "", fmt.Errorf("the base URL %q must be a full address, such as http://localhost:8080/v1", address)
	}
	return strings.TrimSuffix(strings.TrimRight(address, "/"), "/chat/completions"), nil
}

func newTransport(opts Options) *wire.Transport {
	if opts.Debug == nil {
		return &wire.Transport{}
	}
	var mu sync.Mutex
	return &wire.Transport{Log: func(line string) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(opts.Debug, time.Now().Format("15:04:05.000"), opts.Scrubber.Scrub(line))
	}}
}
