package provider

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/catalog"
)

// Override corrects what is known of one model. Prices are in US dollars for a
// million tokens; Cached is Input unless it is given.
type Override struct {
	// Like is the id of a model whose limits, prices and request shape this one has.
	Like                  string
	Window, MaxOutput     int
	Input, Cached, Output *float64
	Images                *bool
}

// facts is what is known of a model. The zero value suits an unknown one.
type facts struct {
	window, maxOutput int
	prices            catalog.Prices
	blind             bool
	// thinks is known only for Ollama's models.
	thinks bool
	// shape is the name of the model whose request shape this one takes, if that
	// is not its own.
	shape string
	// userOutput is set if the user chose maxOutput.
	userOutput bool

	// relative is the id of the model from which the window or the prices are guessed.
	relative                     string
	guessedWindow, guessedPrices bool
}

func factsOf(m catalog.Model) facts {
	return facts{window: m.Window, maxOutput: m.MaxOutput, prices: m.Prices, blind: m.Blind, shape: m.Name()}
}

func (o Options) catalogFile() string {
	if o.DataDir == "" {
		return ""
	}
	return filepath.Join(o.DataDir, "models.json")
}

// Catalog returns the table of models in use.
func (o Options) Catalog() catalog.Table { return catalog.Load(o.catalogFile()) }

// lookUp finds a model in the table, or else its closest relative. A model of
// the same line lends its prices too; one that shares only the family does not.
func lookUp(table catalog.Table, service Service, name string) facts {
	providers, least := []string{service.Name}, catalog.SameFamily
	switch {
	case service.Name == "azure":
		providers = []string{"openai"}
	case service.named || service.Name == "openrouter": // which resell the makers' models
		providers, least = []string{"openai", "anthropic", "gemini", "deepseek", "xai", "mistral", "moonshot"}, catalog.SameLine
	}
	if m, ok := table.Find(service.Name + ":" + name); ok {
		return factsOf(m)
	}
	m, kinship := table.Relative(name, providers...)
	if kinship < least {
		return facts{}
	}
	f := factsOf(m)
	if kinship < catalog.SameLine {
		f.prices = nil
	}
	if kinship < catalog.SameModel || service.named {
		f.relative, f.guessedWindow, f.guessedPrices, f.blind = m.ID, f.window > 0, f.prices != nil, false
	}
	return f
}

// guess says what was taken from a relative, or is empty.
func (f facts) guess(id string) string {
	what := "window"
	switch {
	case f.guessedWindow && f.guessedPrices:
		what = "window, prices"
	case f.guessedPrices:
		what = "prices"
	case !f.guessedWindow:
		return ""
	}
	return fmt.Sprintf("%s is not in the catalogue, so it takes the %s and request shape of %s; run `mentask models update`, or set like under [models.%[1]q]",
		id, what, f.relative)
}

// takeListed lets what a service says of its own model outrank the table.
func (f *facts) takeListed(listed []catalog.Model, name string) {
	i := slices.IndexFunc(listed, func(m catalog.Model) bool { return m.Name() == name })
	if i < 0 {
		return
	}
	m := listed[i]
	if f.maxOutput = cmp.Or(m.MaxOutput, f.maxOutput); m.Window > 0 && (f.guessedWindow || f.window == 0 || m.Window < f.window) {
		// A larger figure than the table's counts the reply in.
		f.window, f.guessedWindow = m.Window, false
	}
	if len(m.Prices) > 0 && (f.guessedPrices || len(f.prices) < 2) { // a listing has no tiers
		f.prices, f.guessedPrices = m.Prices, false
	}
}

// apply takes the user's word over all else.
func (f *facts) apply(opts Options, o Override) error {
	if o.Like != "" {
		provider, name, _ := strings.Cut(o.Like, ":")
		service, err := Find(provider)
		like := lookUp(opts.Catalog(), service, name)
		if err != nil || like.shape == "" {
			return fmt.Errorf("like names %q, which is not in the catalogue; `mentask models` lists those that are", o.Like)
		}
		like.thinks = f.thinks
		*f = like
	}
	if o.Window > 0 {
		f.window, f.guessedWindow = o.Window, false
	}
	if o.MaxOutput > 0 {
		f.maxOutput, f.userOutput = o.MaxOutput, true
	}
	if o.Images != nil {
		f.blind = !*o.Images
	}
	return f.applyPrices(o)
}

// applyPrices gives one tier: the user's price holds at any length.
func (f *facts) applyPrices(o Override) error {
	if o.Input == nil && o.Cached == nil && o.Output == nil {
		return nil
	}
	var p catalog.Tier
	if len(f.prices) > 0 {
		p = f.prices[0]
	} else if o.Input == nil || o.Output == nil {
		return errors.New("give both its input and its output price, since neither is known")
	}
	if o.Input != nil {
		p.Input, p.Cached, p.CacheWrite = *o.Input, *o.Input, *o.Input
	}
	if o.Cached != nil {
		p.Cached = *o.Cached
	}
	if o.Output != nil {
		p.Output = *o.Output
	}
	if !(min(p.Input, p.Cached, p.Output) >= 0) {
		return errors.New("a price must be zero or more")
	}
	f.prices, f.guessedPrices = catalog.Prices{p}, f.guessedPrices && (o.Input == nil || o.Output == nil)
	return nil
}
