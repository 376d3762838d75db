package provider

import (
	"cmp"
	"errors"
	"fmt"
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
	noImages          bool
	// thinks is known only for Ollama's models.
	thinks bool
	// shape is the name of the model whose request shape this one takes, if that
	// is not its own.
	shape string
	// maxOutputFromUser is set if the user chose maxOutput.
	maxOutputFromUser bool

	// guessedFrom is the id of the model from which the window or the prices are guessed.
	guessedFrom                  string
	guessedWindow, guessedPrices bool
}

func factsOf(m catalog.Model) facts {
	return facts{window: m.Window, maxOutput: m.MaxOutput, prices: m.Prices, noImages: m.NoImages, shape: m.Name()}
}

// lookUp returns the facts of a model in the table, or else guesses them from the most
// similar one. Prices are guessed only from a model of the same line.
func lookUp(table catalog.Table, service Service, name string) facts {
	providers, least := []string{service.Name}, catalog.SameFamily
	switch {
	case service.Name == "azure":
		providers = []string{"openai"}
	case service.userDefined || service.Name == "openrouter": // which resell the makers' models
		providers, least = []string{"openai", "anthropic", "gemini", "deepseek", "xai", "mistral", "moonshot"}, catalog.SameLine
	}
	if m, ok := table.Find(service.Name + ":" + name); ok {
		return factsOf(m)
	}
	m, similarity := table.MostSimilar(name, providers...)
	if similarity < least {
		return facts{}
	}
	f := factsOf(m)
	if similarity < catalog.SameLine {
		f.prices = nil
	}
	if similarity < catalog.SameModel || service.userDefined {
		f.guessedFrom, f.guessedWindow, f.guessedPrices, f.noImages = m.ID, f.window > 0, f.prices != nil, false
	}
	return f
}

// guessWarning tells the user what was guessed. It is empty if nothing was.
func (f facts) guessWarning(id string) string {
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
		id, what, f.guessedFrom)
}

// applyListing corrects the facts with what the service itself lists for the model.
func (f *facts) applyListing(m catalog.Model) {
	f.maxOutput = cmp.Or(m.MaxOutput, f.maxOutput)
	// A listed window that is larger than the table's includes the reply, and is ignored.
	if m.Window > 0 && (f.guessedWindow || f.window == 0 || m.Window < f.window) {
		f.window, f.guessedWindow = m.Window, false
	}
	if len(m.Prices) > 0 && (f.guessedPrices || len(f.prices) < 2) { // a listing has no tiers
		f.prices, f.guessedPrices = m.Prices, false
	}
}

// apply applies the user's settings for the model, which override every other source.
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
		f.maxOutput, f.maxOutputFromUser = o.MaxOutput, true
	}
	if o.Images != nil {
		f.noImages = !*o.Images
	}
	return f.applyPrices(o)
}

// applyPrices leaves a single tier, so that the user's price applies to a request of
// any length.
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

// lookUpExact is lookUp, but returns no facts where it would have to guess.
func lookUpExact(table catalog.Table, service Service, name string) facts {
	if f := lookUp(table, service, name); f.guessedFrom == "" {
		return f
	}
	return facts{}
}
