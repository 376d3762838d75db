package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/anthropic"
	"github.com/mentask-go/mentask/internal/provider/catalog"
	"github.com/mentask-go/mentask/internal/provider/gemini"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/vault"
)

// listedModel has the fields in which the services' listings give limits and prices.
type listedModel struct {
	ID, Name string

	ContextLength    int `json:"context_length"`
	ContextWindow    int `json:"context_window"`
	MaxContextLength int `json:"max_context_length"`
	MaxModelLen      int `json:"max_model_len"`
	MaxInputTokens   int `json:"max_input_tokens"`
	InputTokenLimit  int `json:"inputTokenLimit"`

	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
	MaxOutputTokens     int `json:"max_output_tokens"`
	OutputTokenLimit    int `json:"outputTokenLimit"`
	TopProvider         struct {
		MaxCompletionTokens int `json:"max_completion_tokens"`
	} `json:"top_provider"`

	// Pricing is OpenRouter's, for one token.
	Pricing struct {
		Prompt, Completion json.Number
		CacheRead          json.Number `json:"input_cache_read"`
	}
}

func (l listedModel) model() catalog.Model {
	m := catalog.Model{
		ID:        ":" + cmp.Or(l.ID, strings.TrimPrefix(l.Name, "models/")),
		Window:    cmp.Or(l.MaxInputTokens, l.InputTokenLimit, l.ContextLength, l.ContextWindow, l.MaxContextLength, l.MaxModelLen),
		MaxOutput: cmp.Or(l.MaxOutputTokens, l.OutputTokenLimit, l.MaxCompletionTokens, l.TopProvider.MaxCompletionTokens, l.MaxTokens),
	}
	input, inputErr := l.Pricing.Prompt.Float64()
	output, outputErr := l.Pricing.Completion.Float64()
	cached, _ := l.Pricing.CacheRead.Float64() // most have none
	if inputErr == nil && outputErr == nil && min(input, output, cached) >= 0 {
		input = catalog.PerMillion(input)
		m.Prices = catalog.Prices{{Input: input, Cached: cmp.Or(catalog.PerMillion(cached), input), CacheWrite: input, Output: catalog.PerMillion(output)}}
	}
	return m
}

// Ask returns the models that a service itself lists, and keeps the limits and
// prices that it gives for later runs. Of opts.Model only the provider matters.
func Ask(ctx context.Context, opts Options) ([]Listing, error) {
	opts.Scrubber = cmp.Or(opts.Scrubber, &vault.Scrubber{})
	service, _, err := opts.parseModel(opts.Model)
	if err != nil {
		return nil, err
	}
	t, err := connect(ctx, opts, service)
	if err != nil {
		return nil, err
	}
	listed, err := t.fetchModels(ctx)
	if err != nil {
		return nil, fmt.Errorf("asking %s for its models: %s", service.Name, opts.Scrubber.Scrub(err.Error()))
	}
	var list []Listing
	table := opts.Catalog()
	for _, m := range listed {
		f := lookUpExact(table, t.operator, m.Name())
		f.applyListing(m)
		list = append(list, listing(opts, service.Name+m.ID, f, true))
	}
	slices.SortFunc(list, func(a, b Listing) int { return strings.Compare(a.ID, b.ID) })
	listed = slices.DeleteFunc(listed, func(m catalog.Model) bool { return m.Window <= 0 && m.MaxOutput <= 0 && m.Prices == nil })
	if file := serverFileFor(opts, t.BaseURL); len(listed)+len(file.read().Listed) > 0 {
		file.update(func(m *serverRecord) { m.Listed = listed })
	}
	return list, nil
}

func (t target) fetchModels(ctx context.Context) (models []catalog.Model, err error) {
	ctx, cancel := context.WithTimeout(ctx, limits.ModelList)
	defer cancel()
	path, header := "/models", wire.Bearer(t.Key)
	switch t.service.protocol {
	case protocolAnthropic:
		path, header = "/v1/models?limit=1000", anthropic.Header(t.Key)
	case protocolGemini:
		path, header = "/v1beta/models?pageSize=1000", gemini.Header(t.Key)
	case protocolOllama:
		path = "/api/tags"
	}
	var body json.RawMessage
	if err := t.HTTP.Fetch(ctx, t.BaseURL+path, header, nil, &body); err != nil {
		return nil, err
	}
	var answer struct{ Data, Models []listedModel }
	// A field of another type leaves the rest usable, and Together sends a bare list.
	_, _ = json.Unmarshal(body, &answer), json.Unmarshal(body, &answer.Data)
	if answer.Data == nil {
		answer.Data = answer.Models
	}
	for _, l := range answer.Data {
		models = append(models, l.model())
	}
	return models, nil
}
