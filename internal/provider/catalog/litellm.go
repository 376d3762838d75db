package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Source is where LiteLLM publishes its catalogue, under the MIT licence.
const Source = "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"

// entry is one model in that file. Its keys contain numbers, as in
// input_cost_per_token_above_200k_tokens, so it cannot be a struct.
type entry map[string]any

func (e entry) text(key string) string {
	text, _ := e[key].(string)
	return text
}

func (e entry) tokens(key string) int {
	n, _ := e[key].(float64)
	return int(min(max(n, 0), math.MaxInt32))
}

// PerMillion turns the price of one token into that of a million.
func PerMillion(price float64) float64 { return math.Round(price*1e12) / 1e6 }

// price leaves *into as it is unless the entry has a usable price.
func (e entry) price(key string, into *float64) bool {
	price, ok := e[key].(float64)
	if ok = ok && price >= 0 && price < 1; ok {
		*into = PerMillion(price)
	}
	return ok
}

// Convert makes a table of the models in LiteLLM's catalogue that can call tools
// at one of providers. today is YYYY-MM-DD.
func Convert(entries map[string]json.RawMessage, providers []string, today string) (Table, error) {
	models := map[string]Model{}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		var e entry
		if json.Unmarshal(entries[key], &e) != nil {
			continue
		}
		litellmProvider := e.text("litellm_provider")
		provider := strings.TrimSuffix(litellmProvider, "_ai") // as in together_ai
		name, prefixed := strings.CutPrefix(key, litellmProvider+"/")
		isChat := e.text("mode") == "chat" || e.text("mode") == "responses"
		if !slices.Contains(providers, provider) || !isChat || e["supports_function_calling"] != true || strings.HasPrefix(name, "ft:") {
			continue
		}
		id, retirement := provider+":"+name, e.text("deprecation_date")
		if _, duplicate := models[id]; !duplicate || prefixed {
			models[id] = Model{
				ID: id, Window: e.tokens("max_input_tokens"), MaxOutput: e.tokens("max_output_tokens"), Prices: e.prices(),
				NoImages: e["supports_vision"] == false, Retired: retirement != "" && retirement <= today,
			}
		}
	}
	if len(models) == 0 {
		return Table{}, errors.New("it names no model; it must have the form of LiteLLM's model_prices_and_context_window.json")
	}
	return Table{Date: today, Models: slices.SortedFunc(maps.Values(models), byID)}, nil
}

func (e entry) prices() Prices {
	base, ok := e.tier("")
	if !ok {
		return nil
	}
	prices := Prices{base}
	for key := range e {
		suffix, _ := strings.CutPrefix(key, "input_cost_per_token")
		thousands, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(suffix, "_above_"), "k_tokens"))
		if err != nil || thousands <= 0 {
			continue
		}
		if tier, ok := e.tier(suffix); ok {
			tier.Above = thousands * 1000
			prices = append(prices, tier)
		}
	}
	slices.SortFunc(prices, func(a, b Tier) int { return a.Above - b.Above })
	return prices
}

func (e entry) tier(suffix string) (t Tier, ok bool) {
	if !e.price("input_cost_per_token"+suffix, &t.Input) || !e.price("output_cost_per_token"+suffix, &t.Output) {
		return t, false
	}
	e.price("cache_read_input_token_cost"+suffix, &t.Cached)
	e.price("cache_creation_input_token_cost"+suffix, &t.CacheWrite)
	t.Cached, t.CacheWrite = cmp.Or(t.Cached, t.Input), cmp.Or(t.CacheWrite, t.Input)
	return t, true
}
