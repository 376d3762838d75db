package recall

import (
	_ "embed" // for the weights
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

//go:generate go test -run TestTheWeightsComeFromTheTrainingSets -update .

// weightList is a logistic regression, fitted to testdata/training. Each line has
// a weight and the name of its feature.
//
//go:embed weights.txt
var weightList string

var weights = sync.OnceValue(func() map[string]float64 {
	byFeature := map[string]float64{}
	for line := range strings.Lines(weightList) {
		number, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		byFeature[name], _ = strconv.ParseFloat(number, 64) // the file is generated
	}
	return byFeature
})

// threshold is the score from which two prompts are taken for one job. A score is
// the logarithm of the odds, so this is a chance of three in five.
const threshold = 0.4

// score says how likely it is that now asks for the job that earlier asked for.
func score(now, earlier request) (sum float64) {
	for _, f := range compare(now, earlier) {
		sum += weights()[f.name] * f.value
	}
	return sum
}

// feature is one thing that is true of a pair of requests, and how much.
type feature struct {
	name  string
	value float64
}

type features []feature

func (all *features) add(name string, value float64) { *all = append(*all, feature{name, value}) }

func (all *features) addIf(name string, holds bool) {
	if holds {
		all.add(name, 1)
	}
}

// compare lists the features of a pair. The factors in their values set how freely
// training may weigh them: a single word is seen rarely, and gets little freedom.
func compare(now, earlier request) features {
	all := features{{"any pair", 1}}
	all.addIf("question mark", now.question)
	all.addOverlap(now, earlier)
	all.addInputs(now, earlier)
	all.addVerbs(now, earlier)
	for _, word := range without(now.words, earlier.words) {
		if _, shared := earlier.terms[termOf(word)]; !shared {
			all.add("new word "+stem(word), 0.35)
		}
	}
	return all
}

// addOverlap measures the terms that both requests have, and those that only one has.
func (all *features) addOverlap(now, earlier request) {
	var shared, sharedRare float64
	for _, key := range now.keys {
		here := now.terms[key]
		there, ok := earlier.terms[key]
		switch {
		case !ok:
		case here.inSentence || there.inSentence:
			shared += importance(key)
			sharedRare += math.Floor(importance(key))
		case here.name != there.name: // the very same file may be wanted for anything
			shared += 0.4 * importance(key)
		}
	}
	added, dropped := onlyIn(now, earlier), onlyIn(earlier, now)
	if shared > 0 {
		all.add("share of the new request", 3*shared/(shared+added))
		all.add("share of the earlier request", 3*shared/(shared+dropped))
	}
	all.addIf("new words, and no rare one shared", sharedRare == 0 && added > 0.5)
	all.add("shared terms", math.Log1p(shared))
	all.add("shared rare words", math.Log1p(sharedRare))
	all.add("added terms", math.Log1p(added))
	all.add("dropped terms", math.Log1p(dropped))
}

// importance is 1 for a rare term, and less for one that many requests have.
func importance(key string) float64 {
	if words().common[key] {
		return 0.3
	}
	return 1
}

// onlyIn sums the terms of r that other lacks. Those of names count for little, since
// names change from one occurrence of a job to the next.
func onlyIn(r, other request) (sum float64) {
	for _, key := range r.keys {
		switch _, shared := other.terms[key]; {
		case shared:
		case r.terms[key].inSentence:
			sum += importance(key)
		default:
			sum += 0.15 * importance(key)
		}
	}
	return sum
}

// addInputs compares names and values. A job comes again with the next file or date,
// while another job is often asked of the same one.
func (all *features) addInputs(now, earlier request) {
	added, dropped := without(now.names, earlier.names), without(earlier.names, now.names)
	replaced := func(kept func(name string) string) bool {
		return slices.ContainsFunc(added, func(name string) bool {
			part := kept(name)
			return part != "" && part != "." && slices.ContainsFunc(dropped, func(old string) bool { return kept(old) == part })
		})
	}
	all.addIf("same name", slices.ContainsFunc(now.names, func(name string) bool { return slices.Contains(earlier.names, name) }))
	all.addIf("new name", len(added) > 0)
	all.addIf("next name of a series", replaced(withoutDigits))
	all.addIf("new name in the same folder", replaced(path.Dir))
	all.addIf("new name of the same type", replaced(path.Ext))
	all.addIf("name of another type", slices.ContainsFunc(added, func(name string) bool {
		ext := path.Ext(name)
		return ext != "" && !slices.ContainsFunc(earlier.names, func(old string) bool { return path.Ext(old) == ext })
	}))
	all.addIf("same value", slices.ContainsFunc(now.values, func(value string) bool { return slices.Contains(earlier.values, value) }))
	newValue := len(without(now.values, earlier.values)) > 0
	all.addIf("new value", newValue)
	all.addIf("value replaced", newValue && len(without(earlier.values, now.values)) > 0)
	all.addIf("new input, and no new word", (newValue || len(added) > 0) && onlyIn(now, earlier) < 0.5)
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "#")
}

// addVerbs compares the kinds of work that are asked for. They tell "import users.csv"
// from "export users.csv".
func (all *features) addVerbs(now, earlier request) {
	first, earlierFirst, earlierKinds := now.firstWord(), earlier.firstWord(), earlier.kinds()
	if _, shared := earlier.terms[termOf(first)]; termOf(first) == termOf(earlierFirst) {
		all.add("same first word", 1)
	} else if !shared && first != "" {
		all.add("first word "+stem(first), 1)
		all.addIf("first word is new", !words().ignored[first])
	}
	switch kind := words().verbs[first]; {
	case kind == "":
		all.add("starts with no verb", 1)
	case kind == words().verbs[earlierFirst]:
		all.add("starts with the same kind of verb", 1)
	case !slices.Contains(earlierKinds, kind):
		all.add("starts with another kind of verb", 1)
		all.add("starts with a verb like "+kind, 1)
	}
	for _, kind := range without(now.kinds(), earlierKinds) {
		all.add("new verb like "+kind, 0.5)
	}
}

// without returns the items that others lacks, each once.
func without(items, others []string) []string {
	rest := slices.Compact(slices.Sorted(slices.Values(items)))
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(rest, func(item string) bool { _, found := slices.BinarySearch(others, item); return found })
}
