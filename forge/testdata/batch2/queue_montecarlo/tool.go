// Simulates a single-server queue with a fixed seed.
package queue_montecarlo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sort"
	"strconv"
)

// Input is the tool's arguments.
type Input struct {
	// random seed
	Seed uint64 `json:"seed"`
	// customers to simulate
	Arrivals int `json:"arrivals"`
	// server utilisation
	Load float64 `json:"load"`
}

type welford struct {
	n        int
	mean, m2 float64
}

func (w *welford) add(x float64) {
	w.n++
	d := x - w.mean
	w.mean += d / float64(w.n)
	w.m2 += d * (x - w.mean)
}

func (w welford) String() string {
	return fmt.Sprintf("n=%d mean=%.3f sd=%.3f", w.n, w.mean, math.Sqrt(w.m2/float64(w.n-1)))
}

func Run(ctx context.Context, in Input) (map[string]string, error) {
	rng := rand.New(rand.NewPCG(in.Seed, 1))

	var stats struct{ wait, service welford }

	var now, free float64

	var waits []float64
	for range in.Arrivals {
		now += rng.ExpFloat64() / in.Load
		s := rng.ExpFloat64()
		w := math.Max(0, free-now)
		free = now + w + s
		stats.wait.add(w)
		stats.service.add(s)
		waits = append(waits, w)
	}
	sort.Float64s(waits)
	return map[string]string{"wait": stats.wait.String(), "service": fmt.Sprint(&stats.service), "p95": strconv.FormatFloat(waits[len(waits)*95/100], 'f', 3, 64)}, nil
}
