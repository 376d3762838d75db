package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/anthropic"
	"github.com/mentask-go/mentask/internal/provider/gemini"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/llm"
)

// Listing is a model as `mentask models` shows it. Prices are in US dollars for
// a million tokens. What is unknown is nil.
type Listing struct {
	ID     string   `json:"id"`
	Window *int     `json:"window"`
	Input  *float64 `json:"input_price"`
	Cached *float64 `json:"cached_price"`
	Output *float64 `json:"output_price"`
	// Available reports that the model's key is there, or its server running.
	Available bool `json:"available"`
	// BaseURL is set for a local server.
	BaseURL string `json:"base_url,omitempty"`
}

func listing(opts Options, id string, f facts, available bool) Listing {
	_ = f.apply(opts.override(id)) // Open reports a bad override
	l := Listing{ID: id, Available: available}
	if f.window > 0 {
		l.Window = &f.window
	}
	if p := f.price; p != nil {
		l.Input, l.Cached, l.Output = &p.input, &p.cached, &p.output
	}
	return l
}

// List returns the models of local servers, of the table and of opts.Models.
// It asks no cloud service.
func List(ctx context.Context, opts Options) ([]Listing, error) {
	var list []Listing
	if service, _, _ := parseModel(opts.Model); service.Name != "" && !service.Local {
		opts.Key, opts.OwnKeyOnly = "", true // the key is not for a local server
	}
	for _, s := range FindLocal(ctx, opts) {
		list = append(list, s.listings(opts)...)
	}
	if opts.Local {
		return list, nil
	}
	var ids []string
	for _, m := range table() {
		ids = append(ids, m.id)
	}
	for _, id := range append(ids, slices.Sorted(maps.Keys(opts.Models))...) {
		service, _, err := parseModel(id)
		if err != nil || slices.ContainsFunc(list, func(l Listing) bool { return l.ID == id }) {
			continue
		}
		source, err := KeySource(opts, service)
		if err != nil {
			return nil, err
		}
		list = append(list, listing(opts, id, lookUp(id), source != "" && !service.Local))
	}
	return list, nil
}

func (s LocalServer) listings(opts Options) (list []Listing) {
	for _, m := range s.models {
		if s.Kind != "server" { // which may be a gateway to paid models
			m.price = &price{}
		}
		l := listing(opts, s.target.service.Name+":"+m.name, m.facts, true)
		l.BaseURL = s.BaseURL
		list = append(list, l)
	}
	return list
}

// Ask returns the models that a service itself lists. Of opts.Model only the
// provider matters.
func Ask(ctx context.Context, opts Options) ([]Listing, error) {
	opts.Scrubber = cmp.Or(opts.Scrubber, &vault.Scrubber{})
	service, _, err := parseModel(opts.Model)
	if err != nil {
		return nil, err
	}
	t, err := connect(opts, service)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limits.ModelList)
	defer cancel()

	var answer struct {
		Data, Models []struct {
			ID, Name      string
			ContextLength int `json:"context_length"`
			InputLimit    int `json:"inputTokenLimit"`
		}
	}
	path, header := "/models", wire.Bearer(t.Key)
	switch service.Name {
	case "anthropic":
		path, header = "/v1/models?limit=1000", anthropic.Header(t.Key)
	case "gemini":
		path, header = "/v1beta/models?pageSize=1000", gemini.Header(t.Key)
	case "ollama":
		path = "/api/tags"
	}
	if err := t.HTTP.Fetch(ctx, t.BaseURL+path, header, nil, &answer); err != nil {
		return nil, fmt.Errorf("asking %s for its models: %s", service.Name, opts.Scrubber.Scrub(err.Error()))
	}
	if answer.Data == nil {
		answer.Data = answer.Models
	}
	var list []Listing
	for _, m := range answer.Data {
		id := service.Name + ":" + cmp.Or(m.ID, strings.TrimPrefix(m.Name, "models/"))
		f := lookUp(id)
		f.window = cmp.Or(f.window, m.ContextLength, m.InputLimit)
		list = append(list, listing(opts, id, f, true))
	}
	slices.SortFunc(list, func(a, b Listing) int { return strings.Compare(a.ID, b.ID) })
	return list, nil
}

// Check tests the address, the key, the model's name and the account's credit
// at once, with a request of a few tokens. The caller bounds the wait.
func Check(ctx context.Context, opts Options) (llm.Model, error) {
	p, err := Open(ctx, opts)
	if err != nil {
		return llm.Model{}, err
	}
	const fewestTokens = 16 // that OpenAI accepts
	_, err = p.Stream(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Say OK."}}, MaxOutput: fewestTokens}, nil)
	return p.Model(), err
}
