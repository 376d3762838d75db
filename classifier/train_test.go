package classifier

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

var update = flag.Bool("update", false, "rewrite weights.bin")

// train fits the model by stochastic gradient descent. Leaving features out at
// random keeps it from leaning on any one word.
func train(all []sample) model {
	const rounds, dropped, decay = 40, 0.3, 0.002
	features := make([][]int, len(all))
	for i, s := range all {
		features[i] = read(s.prompt).features()
	}
	weights := make([][levels]float64, buckets)
	random := rand.New(rand.NewPCG(1, 1))
	for round := range rounds {
		rate := 0.1 * (1 - float64(round)/rounds)
		for _, i := range random.Perm(len(all)) {
			kept := slices.DeleteFunc(slices.Clone(features[i]), func(int) bool { return random.Float64() < dropped })
			var sums [levels]float64
			for _, bucket := range kept {
				for level, w := range weights[bucket] {
					sums[level] += w
				}
			}
			slope := softmax(sums)
			slope[all[i].level[1]-'0']--
			for _, bucket := range kept {
				for level, w := range weights[bucket] {
					weights[bucket][level] -= rate * (slope[level] + decay*w)
				}
			}
		}
	}
	var packed []byte
	for _, row := range weights {
		for _, w := range row {
			packed = append(packed, byte(int8(min(max(math.Round(w*(1-dropped)/unit), -127), 127))))
		}
	}
	return model(packed)
}

func TestTheWeightsComeFromTheTrainingSet(t *testing.T) {
	fresh := train(samples(t, "training.tsv"))
	if *update {
		if err := os.WriteFile("weights.bin", []byte(fresh), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for i := range len(fresh) {
		// Processors differ in the last bit of a sum, which can tip a rounding.
		if gap := int(int8(fresh[i])) - int(int8(trained[i])); gap < -1 || gap > 1 {
			t.Fatal("the cues, the features or the training set changed: run go generate")
		}
	}
}

func TestHeldOutAccuracy(t *testing.T) {
	all, training := samples(t, "held-out.tsv"), samples(t, "training.tsv")
	var matrix [levels][levels]int
	for _, s := range all {
		if slices.Contains(training, s) {
			t.Errorf("%q is in the training set too", s.prompt)
		}
		matrix[s.level[1]-'0'][Classify(s.prompt, "").Level[1]-'0']++
	}
	exact, work, asInquiry := 0, 0, 0
	for level, row := range matrix {
		t.Logf("L%d classed as %v", level, row)
		if exact += row[level]; level > 0 {
			work, asInquiry = work+row[0]+row[1]+row[2]+row[3], asInquiry+row[0]
		}
	}
	t.Logf("%d of %d exact; %d of %d requests for work taken as L0", exact, len(all), asInquiry, work)
	if len(all) < 200 || exact*100 < len(all)*85 || asInquiry*100 >= work {
		t.Error("want 200 prompts or more, 85% exact, and under 1% of work taken as L0")
	}
}
