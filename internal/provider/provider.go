// Package provider opens a model at any of the supported services.
//
// The adapters below it only translate. What holds for every service is here:
// choosing one, timeouts, declaring tools, checking calls, and cost.
package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/anthropic"
	"github.com/mentask-go/mentask/internal/provider/catalog"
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
	file := serverFileFor(opts, t.BaseURL)
	learned := file.read()
	listed := slices.IndexFunc(learned.Listed, func(m catalog.Model) bool { return m.Name() == t.Model })
	if listed >= 0 && !t.local && t.service.protocol != protocolOllama { // those servers were just asked
		t.facts.applyListing(learned.Listed[listed])
	}
	if err := t.facts.apply(opts, opts.override(t.ID)); err != nil {
		return nil, fmt.Errorf("the settings for %s: %w", t.ID, err)
	}
	t.Shape = cmp.Or(t.facts.shape, t.Model)
	t.facts.guessedWindow = t.facts.guessedWindow && opts.Window == 0
	c := &client{
		target: t, scrubber: opts.Scrubber, warnings: warnings{tell: opts.Warn}, serverFile: file,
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
	if guess := t.facts.guessWarning(t.ID); guess != "" {
		c.warnings.once(guess)
	}
	return c, nil
}

// Unpriced reports whether p is a model of this package whose requests have no
// known cost.
func Unpriced(p llm.Provider) bool {
	c, ours := p.(*client)
	return ours && len(c.facts.prices) == 0 && c.operator.Name != "openrouter" // OpenRouter reports each request's cost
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

// Check tests the address, the key, the model's name and the account's credit with one
// request of a few tokens. The caller sets the timeout in ctx.
func Check(ctx context.Context, opts Options) (llm.Model, error) {
	p, err := Open(ctx, opts)
	if err != nil {
		return llm.Model{}, err
	}
	const fewestTokens = 16 // the lowest output limit that OpenAI accepts
	_, err = p.Stream(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Say OK."}}, MaxOutput: fewestTokens}, nil)
	return p.Model(), err
}
