// Counts words into a JSON object that keeps first-seen order.
package ordered_object

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// words to count
	Text string `json:"text"`
	// words to remove afterwards
	Drop []string `json:"drop"`
}

type OrderedMap[K comparable, V any] struct {
	keys []K
	vals map[K]V
}

func (m *OrderedMap[K, V]) Update(k K, f func(V) V) {
	if m.vals == nil {
		m.vals = map[K]V{}
	}
	v, ok := m.vals[k]
	if !ok {
		m.keys = append(m.keys, k)
	}
	m.vals[k] = f(v)
}

func (m *OrderedMap[K, V]) Delete(k K) {
	delete(m.vals, k)
	m.keys = slices.DeleteFunc(m.keys, func(x K) bool { return x == k })
}

func (m OrderedMap[K, V]) MarshalJSON() ([]byte, error) {

	var parts []string
	for _, k := range m.keys {
		v, err := json.Marshal(m.vals[k])
		if err != nil {
			return nil, err
		}
		parts = append(parts, fmt.Sprintf("%q:%s", fmt.Sprint(k), v))
	}
	return []byte("{" + strings.Join(parts, ",") + "}"), nil
}

type Output struct {
	Counts   OrderedMap[string, int]
	ByLength OrderedMap[int, []string]
}

func Run(ctx context.Context, in Input) (Output, error) {

	var o Output
	for _, w := range strings.Fields(in.Text) {
		o.Counts.Update(w, func(n int) int { return n + 1 })
		o.ByLength.Update(len(w), func(ws []string) []string { return append(ws, w) })
	}
	for _, w := range in.Drop {
		o.Counts.Delete(w)
	}
	return o, nil
}
