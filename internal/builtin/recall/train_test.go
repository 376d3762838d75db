package recall

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite weights.txt")

// pair is a prompt with one of the earlier turns that the store offers for it.
type pair struct {
	features features
	sameJob  bool
	// importance is 1 for a prompt as it was written.
	importance float64
}

// trainingPairs takes each set as one history. The classifier's prompts are shared
// out among the sets, as further prompts that repeat no job.
func trainingPairs(t *testing.T) (all []pair) {
	names, err := filepath.Glob("testdata/training/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	everyday := everydayPrompts(t, "training.tsv")
	for i, name := range names {
		db, prompts := readSet(t, name)
		for j := i; j < len(everyday); j += len(names) {
			prompts = append(prompts, everyday[j])
		}
		written := len(prompts)
		for n, p := range append(prompts, onOtherFiles(prompts)...) {
			importance := 1.0
			if n >= written {
				importance = 0.4 // the next file of a series is seldom wanted for another job
			}
			now := read(p.text)
			jobs, err := db.JobsWith(t.Context(), "owner", now.indexKeys())
			if err != nil {
				t.Fatal(err)
			}
			for _, job := range jobs {
				all = append(all, pair{compare(now, read(job.Prompt)), job.Prompt == p.repeats, importance})
			}
		}
	}
	return all
}

// train fits the weights by gradient descent with momentum. Each has a step size of
// its own, which is small for a feature that is large or frequent.
func train(pairs []pair) map[string]float64 {
	const rounds, penalty, momentum = 200, 1.0, 0.95
	type weight struct{ value, slope, speed, curvature float64 }
	byName, rows := map[string]*weight{}, make([][]*weight, len(pairs))
	for i, p := range pairs {
		for _, f := range p.features {
			if byName[f.name] == nil {
				byName[f.name] = &weight{curvature: penalty}
			}
			byName[f.name].curvature += f.value * f.value / 4
			rows[i] = append(rows[i], byName[f.name])
		}
	}
	for range rounds {
		for i, p := range pairs {
			sum := 0.0
			for j, f := range p.features {
				sum += rows[i][j].value * f.value
			}
			miss := 1/(1+math.Exp(-sum)) - float64(count(p.sameJob))
			for j, f := range p.features {
				rows[i][j].slope += p.importance * miss * f.value
			}
		}
		for _, w := range byName {
			w.speed = momentum*w.speed - (w.slope+penalty*w.value)/w.curvature/2
			w.value, w.slope = w.value+w.speed, 0
		}
	}
	fitted := map[string]float64{}
	for name, w := range byName {
		fitted[name] = w.value
	}
	return fitted
}

func TestTheWeightsComeFromTheTrainingSets(t *testing.T) {
	// Smaller weights are left out, which keeps the file short.
	const smallest = 0.15
	fresh := train(trainingPairs(t))
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(fresh)) {
		if math.Abs(fresh[name]) >= smallest {
			fmt.Fprintf(&list, "%+.2f %s\n", fresh[name], name)
		}
	}
	if *update {
		if err := os.WriteFile("weights.txt", []byte(list.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(fresh)), slices.Collect(maps.Keys(weights()))) {
		if math.Abs(fresh[name]-weights()[name]) > smallest+0.01 {
			t.Fatalf("the weight of %q is %.2f, and training gives %.2f: run go generate", name, weights()[name], fresh[name])
		}
	}
}
