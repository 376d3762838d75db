package provider

import (
	"errors"

	"github.com/mentask-go/mentask/llm"
)

// PricesChecked is the day on which the table was last compared with its
// sources, which docs/providers.md names.
const PricesChecked = "2026-12-25"

// Override corrects what is known of one model. Prices are in US dollars for a
// million tokens; Cached is Input unless it is given.
type Override struct {
	Window                int
	Input, Cached, Output *float64
	Images                *bool
}

// price is in US dollars for a million tokens.
type price struct{ input, cached, cacheWrite, output float64 }

// facts is what is known of a model. The zero value suits an unknown one.
type facts struct {
	window int
	// price is nil if it is unknown.
	price *price
	blind bool
	// thinks is known only for Ollama's models.
	thinks bool
}

type listed struct {
	id string
	facts
}

func table() []listed {
	row := func(id string, window int, p *price) listed { return listed{id, facts{window: window, price: p}} }
	return []listed{
		// OpenAI's windows hold 1,050,000 tokens, of which 128,000 are kept for output.
		row("openai:gpt-6.1-sol", 922_000, &price{2, 0.1, 2.5, 10}),
		row("openai:gpt-6.1-terra", 922_000, &price{1, 0.05, 1.25, 5}),
		row("openai:gpt-6-astra", 922_000, &price{10, 1, 12.5, 50}),
		row("openai:gpt-6-sol", 922_000, &price{2, 0.2, 2.5, 10}),
		row("openai:gpt-6-luna", 922_000, &price{0.1, 0.01, 0.125, 0.5}),
		row("gemini:gemini-3.8-flash", 1_048_576, &price{0.75, 0.075, 0.75, 3.75}),
		row("gemini:gemini-4-argon", 1_048_576, &price{2, 0.1, 2, 10}),
		// DeepSeek's are the peak rates, so that a cost cap errs on the safe side.
		row("deepseek:deepseek-flash", 1_000_000, &price{0.3, 0.006, 0.3, 1.2}),
		{"deepseek:deepseek-v4-pro", facts{window: 1_000_000, price: &price{1.32, 0.044, 1.32, 3.96}, blind: true}},
		row("anthropic:claude-opus-5-5", 1_000_000, &price{4, 0.2, 5, 20}),
		row("anthropic:claude-sonnet-5-5", 1_000_000, &price{2, 0.1, 2.5, 10}),
		row("anthropic:claude-fable-5-1", 1_000_000, &price{10, 0.25, 12.5, 50}),
		row("anthropic:claude-haiku-5-5", 1_000_000, nil), // its price has tiers
		// OpenRouter reports the cost of each request itself.
		row("openrouter:anthropic/claude-sonnet-5.5", 1_000_000, &price{2, 0.1, 2.5, 10}),
	}
}

func lookUp(id string) facts {
	for _, m := range table() {
		if m.id == id {
			return m.facts
		}
	}
	return facts{}
}

func (f *facts) apply(o Override) error {
	if o.Window > 0 {
		f.window = o.Window
	}
	if o.Images != nil {
		f.blind = !*o.Images
	}
	if o.Input == nil && o.Cached == nil && o.Output == nil {
		return nil
	}
	if f.price == nil && (o.Input == nil || o.Output == nil) {
		return errors.New("give both its input and its output price, since neither is known")
	}
	var p price
	if f.price != nil {
		p = *f.price
	}
	if o.Input != nil {
		p.input, p.cached, p.cacheWrite = *o.Input, *o.Input, *o.Input
	}
	if o.Cached != nil {
		p.cached = *o.Cached
	}
	if o.Output != nil {
		p.output = *o.Output
	}
	if !(min(p.input, p.cached, p.output) >= 0) {
		return errors.New("a price must be zero or more")
	}
	f.price = &p
	return nil
}

// cost is nil for a model whose price is unknown.
func (p *price) cost(u llm.Usage, cacheWrites int) *float64 {
	if p == nil {
		return nil
	}
	fresh := max(u.Input-u.Cached-cacheWrites, 0)
	return new((float64(fresh)*p.input + float64(u.Cached)*p.cached + float64(cacheWrites)*p.cacheWrite + float64(u.Output)*p.output) / 1e6)
}
