package classifier

import (
	_ "embed" // for the weights
	"hash/fnv"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

//go:generate go test -run TestTheWeightsComeFromTheTrainingSet -update .

// trained is a logistic regression, fitted to testdata/training.tsv.
//
//go:embed weights.bin
var trained model

// model has a signed byte for each level of each bucket. Features are hashed into
// buckets, so that nothing has to be parsed at start-up.
type model string

const (
	levels  = 4
	buckets = 1 << 14
	// unit is the weight that a byte of 1 stands for.
	unit = 1.0 / 32
)

func (m model) probabilities(features []int) [levels]float64 {
	var sums [levels]float64
	for _, bucket := range features {
		for level := range sums {
			sums[level] += float64(int8(m[bucket*levels+level])) * unit
		}
	}
	return softmax(sums)
}

func softmax(sums [levels]float64) (probs [levels]float64) {
	top, total := slices.Max(sums[:]), 0.0
	for i, sum := range sums {
		probs[i] = math.Exp(sum - top)
		total += probs[i]
	}
	for i := range probs {
		probs[i] /= total
	}
	return probs
}

// features returns the buckets of all that is known of the prompt, each once.
func (p *prompt) features() []int {
	var all []int
	add := func(kind, value string) {
		h := fnv.New32a()
		h.Write([]byte(kind + " " + value))
		all = append(all, int(h.Sum32()%buckets))
	}
	intent := strconv.FormatBool(p.work) + strconv.FormatBool(p.question)
	add("intent", intent)
	add("words", strconv.Itoa(bits.Len(uint(p.words*p.words))))
	add("requests", strconv.Itoa(min(len(p.heads), 3)))
	add("clauses", strconv.Itoa(min(len(p.clauses), 4)))
	add("failure", strconv.FormatBool(p.failure)+intent)
	add("precise", strconv.FormatBool(p.precise))
	add("number", strconv.FormatBool(strings.ContainsAny(p.text, "0123456789")))

	counts := map[class]int{}
	for _, c := range p.found {
		counts[c.class]++
		add(string(c.class), strconv.Itoa(min(counts[c.class], 3)))
		add(string(c.class), intent)
	}
	if len(p.heads) > 0 {
		for _, c := range opens(nil, p.heads[0]) {
			add("verb", string(c.class))
		}
		verb, _, _ := strings.Cut(p.heads[0][1:], " ")
		add("verb", stem(verb))
	}

	before := ""
	for word := range strings.FieldsSeq(p.text) {
		if !strings.ContainsFunc(word, unspaced) {
			add("word", stem(word))
			add(before, stem(word))
			before = stem(word)
			continue
		}
		last := ' '
		for _, r := range word {
			add(string(last), string(r))
			last = r
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// stem keeps the first letters, which most forms of a word share.
func stem(word string) string {
	const letters = 6
	n := 0
	for i := range word {
		if n++; n > letters {
			return word[:i]
		}
	}
	return word
}
