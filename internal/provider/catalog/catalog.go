// Package catalog knows the windows, output limits and prices of models. Its
// table is made from LiteLLM's public catalogue; see docs/providers.md.
package catalog

import (
	"bytes"
	_ "embed" // for the table
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/llm"
)

//go:embed models.json
var shipped []byte

// Table is the catalogue, as it is shipped and stored.
type Table struct {
	// Date is the day on which it was made, as YYYY-MM-DD.
	Date   string  `json:"date"`
	Models []Model `json:"models"`
}

// Model is one row. A number that is unknown is 0.
type Model struct {
	// ID is "provider:name".
	ID string `json:"id"`
	// Window is the most input that the model takes, in tokens.
	Window    int    `json:"window,omitempty"`
	MaxOutput int    `json:"max_output,omitempty"`
	Prices    Prices `json:"prices,omitempty"`
	// NoImages is set for a model that is known to take no pictures.
	NoImages bool `json:"blind,omitempty"`
	// Retired models are not listed, though a gateway may still serve them.
	Retired bool `json:"retired,omitempty"`
}

// Name is the ID without the provider.
func (m Model) Name() string {
	_, name, _ := strings.Cut(m.ID, ":")
	return name
}

// Prices are a model's tiers, from the lowest. Nil means unknown.
type Prices []Tier

// Tier is in US dollars for a million tokens. It applies to the whole of a
// request that has more than Above tokens of input.
type Tier struct {
	Above      int     `json:"above,omitempty"`
	Input      float64 `json:"input"`
	Cached     float64 `json:"cached"`
	CacheWrite float64 `json:"cache_write"`
	Output     float64 `json:"output"`
}

// Free returns the prices of a model that costs nothing.
func Free() Prices { return Prices{{}} }

// Cost is nil if the prices are unknown. cacheWrites is part of u.Input.
func (p Prices) Cost(u llm.Usage, cacheWrites int) *float64 {
	if len(p) == 0 {
		return nil
	}
	t := p[0]
	for _, higher := range p[1:] {
		if u.Input > higher.Above {
			t = higher
		}
	}
	fresh := max(u.Input-u.Cached-cacheWrites, 0)
	return new((float64(fresh)*t.Input + float64(u.Cached)*t.Cached + float64(cacheWrites)*t.CacheWrite + float64(u.Output)*t.Output) / 1e6)
}

var shippedTable = sync.OnceValue(func() (t Table) {
	_ = json.Unmarshal(shipped, &t) // the tests check that it is valid
	return t
})

// Load returns the shipped table, corrected by the one at path unless that is
// older. A file that is missing or damaged is ignored.
func Load(path string) Table {
	table := shippedTable()
	data, err := os.ReadFile(path)
	var saved Table
	if err != nil || json.Unmarshal(data, &saved) != nil || saved.Date < table.Date {
		return table
	}
	known := map[string]bool{}
	for _, m := range saved.Models {
		known[m.ID] = true
	}
	for _, m := range table.Models {
		if !known[m.ID] {
			saved.Models = append(saved.Models, m)
		}
	}
	slices.SortFunc(saved.Models, byID)
	return saved
}

func byID(a, b Model) int { return strings.Compare(a.ID, b.ID) }

// Find returns the row with an id, in any letter case.
func (t Table) Find(id string) (Model, bool) {
	i := slices.IndexFunc(t.Models, func(m Model) bool { return strings.EqualFold(m.ID, id) })
	if i < 0 {
		return Model{}, false
	}
	return t.Models[i], true
}

// Encode returns the table as JSON with one model on each line, so that an
// update makes a readable diff.
func (t Table) Encode() ([]byte, error) {
	rows := make([][]byte, len(t.Models))
	for i, m := range t.Models {
		var err error
		if rows[i], err = json.Marshal(m); err != nil {
			return nil, err
		}
	}
	return fmt.Appendf(nil, "{\"date\":%q,\"models\":[\n%s\n]}\n", t.Date, bytes.Join(rows, []byte(",\n"))), nil
}
