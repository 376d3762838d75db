package provider

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/catalog"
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
	BaseURL   string `json:"base_url,omitempty"`
	MaxOutput int    `json:"max_output_tokens,omitempty"`
}

func listing(opts Options, id string, f facts, available bool) Listing {
	_ = f.apply(opts, opts.override(id)) // Open reports a bad override
	l := Listing{ID: id, Available: available, MaxOutput: f.maxOutput}
	if f.window > 0 {
		l.Window = &f.window
	}
	if len(f.prices) > 0 {
		p := f.prices[0]
		l.Input, l.Cached, l.Output = &p.Input, &p.Cached, &p.Output
	}
	return l
}

// List returns the models of local servers, of the table and of opts.Models.
// It asks no cloud service.
func List(ctx context.Context, opts Options) ([]Listing, error) {
	var list []Listing
	if service, _, _ := opts.parseModel(opts.Model); service.Name != "" && (!service.Local || service.userDefined) {
		opts.Key, opts.OwnKeyOnly = "", true // the key is not for a local server
	}
	for _, s := range FindLocal(ctx, opts) {
		list = append(list, s.listings(opts)...)
	}
	if opts.Local {
		return list, nil
	}
	return appendKnown(list, opts)
}

// ListKnown is [List] without the local servers. It uses no network.
func ListKnown(opts Options) ([]Listing, error) { return appendKnown(nil, opts) }

func appendKnown(list []Listing, opts Options) ([]Listing, error) {
	table := opts.Catalog()
	for _, service := range opts.Services() {
		source, err := KeySource(opts, service)
		if err != nil {
			return nil, err
		}
		for _, name := range modelNames(opts, table, service, source != "" || !service.lastResort) {
			if id := service.Name + ":" + name; !slices.ContainsFunc(list, func(l Listing) bool { return l.ID == id }) {
				list = append(list, listing(opts, id, lookUpExact(table, service, name), service.userDefined || source != "" && !service.Local))
			}
		}
	}
	return list, nil
}

// modelNames returns a service's default model, those of the settings and, if all is
// set, those of the table.
func modelNames(opts Options, table catalog.Table, service Service, all bool) (names []string) {
	if service.DefaultModel != "" {
		names = append(names, service.DefaultModel)
	}
	var ids []string
	for _, m := range table.Models {
		if all && !m.Retired {
			ids = append(ids, m.ID)
		}
	}
	for _, id := range append(ids, slices.Sorted(maps.Keys(opts.Models))...) {
		if name, ok := strings.CutPrefix(id, service.Name+":"); ok {
			names = append(names, name)
		}
	}
	return names
}

func (s LocalServer) listings(opts Options) (list []Listing) {
	for _, m := range s.models {
		if s.Kind != kindOther { // an unknown server may be a gateway to paid models
			m.prices = catalog.Free()
		}
		l := listing(opts, s.target.service.Name+":"+m.name, m.facts, true)
		l.BaseURL = s.BaseURL
		list = append(list, l)
	}
	return list
}
