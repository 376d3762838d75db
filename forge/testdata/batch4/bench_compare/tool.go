// Compares two sets of Go benchmark results.
package bench_compare

import (
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// earlier benchmark output
	Old string `json:"old"`
	// later benchmark output
	New string `json:"new"`
}

type samples []float64

func (s samples) geomean() float64 {
	t := 0.
	for _, v := range s {
		t += math.Log(v)
	}
	return math.Exp(t / float64(len(s)))
}

func load(text string) map[string]samples {
	m := map[string]samples{}
	for l := range strings.Lines(text) {
		var (
			name string
			n    int
			ns   float64
		)
		if _, err := fmt.Sscanf(l, "Benchmark%s %d %g ns/op", &name, &n, &ns); err == nil {
			m[name] = append(m[name], ns)
		}
	}
	return m
}

func Run(ctx context.Context, in Input) (string, error) {
	old, new := load(in.Old), load(in.New)

	var sb strings.Builder
	w := csv.NewWriter(&sb)
	for _, name := range slices.Sorted(maps.Keys(new)) {
		delta := "new, no baseline"
		if o, ok := old[name]; ok {
			delta = fmt.Sprintf("%+.1f%%", (new[name].geomean()/o.geomean()-1)*100)
		}
		w.Write([]string{name, fmt.Sprintf("%.4g", new[name].geomean()), delta})
	}
	w.Flush()
	return sb.String(), w.Error()
}
