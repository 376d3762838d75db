// Finds the earliest start and slack of each build task.
package critical_path

import (
	"context"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// tasks by name
	Tasks map[string]Task `json:"tasks"`
}

type Task struct {
	Cost  int
	Needs []string
}

type Timing struct{ Start, Slack int }

func memo[K comparable, V any](f func(self func(K) V, k K) V) func(K) V {
	cache := map[K]V{}

	var self func(K) V
	self = func(k K) V {
		v, ok := cache[k]
		if !ok {
			v = f(self, k)
			cache[k] = v
		}
		return v
	}
	return self
}

func Run(ctx context.Context, in Input) (map[string]Timing, error) {
	start := memo(func(start func(string) int, name string) (t int) {
		for _, d := range in.Tasks[name].Needs {
			t = max(t, start(d)+in.Tasks[d].Cost)
		}
		return
	})
	tail := memo(func(tail func(string) int, name string) int {
		t := 0
		for n, task := range in.Tasks {
			if slices.Contains(task.Needs, name) {
				t = max(t, tail(n))
			}
		}
		return t + in.Tasks[name].Cost
	})
	total := 0
	for n := range in.Tasks {
		total = max(total, tail(n))
	}
	out := map[string]Timing{}
	for n := range in.Tasks {
		out[n] = Timing{start(n), total - start(n) - tail(n)}
	}
	return out, nil
}
