package recall

import (
	"cmp"
	_ "embed" // for the word lists
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mentask-go/mentask/internal/limits"
)

//go:embed words.txt
var wordLists string

// vocabulary is words.txt. All but ignored and openings are keyed by stem.
type vocabulary struct {
	ignored, common map[string]bool
	same            map[string]string
	// intent and openings hold a bit for the line of each entry.
	intent, openings map[string]uint
}

var words = sync.OnceValue(func() vocabulary {
	v := vocabulary{map[string]bool{}, map[string]bool{}, map[string]string{}, map[string]uint{}, map[string]uint{}}
	section, bit := "", uint(1)
	for line := range strings.Lines(wordLists) {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 0 || line[0] == '#':
			continue
		case line[0] == '[':
			section = fields[0]
			continue
		}
		for _, word := range fields {
			switch section {
			case "[ignored]":
				v.ignored[word] = true
			case "[common]":
				v.common[stem(word)] = true
			case "[same]":
				v.same[stem(word)] = stem(fields[0])
			case "[intent]":
				v.intent[stem(word)] = bit
			case "[opening]":
				v.openings[strings.ReplaceAll(word, "_", " ")+" "] = bit
			}
		}
		if section == "[intent]" || section == "[opening]" {
			bit <<= 1
		}
	}
	return v
})

// term is a word of a prompt, a word inside a file's name, or such a name less its digits.
type term struct {
	// common is set for a word that many requests have.
	common bool
	// inName is set for a word that stands only in names.
	inName bool
	// name is the whole of a name, with its digits.
	name string
}

// isWord reports whether the term stands in the prompt's sentence, and not only in a name.
func (t term) isWord() bool { return !t.inName && t.name == "" }

// alone is how much it says that only one of two prompts has the term. Names
// differ from one occurrence of a job to the next, and say little.
func (t term) alone() float64 {
	switch {
	case !t.isWord():
		return 0.15
	case t.common:
		return 0.3
	}
	return 1
}

// shared is how much it says that both have it. The very same file may be wanted
// for anything, but the next of a numbered series is a sign of the same job.
func (t term) shared(other term) float64 {
	switch {
	case t.name != other.name:
		return 1.5
	case t.inName && other.inName && t.common:
		return 0.1
	case t.common || t.name != "":
		return 0.3
	case t.inName && other.inName:
		return 0.5
	}
	return 1
}

// request is a prompt reduced to what says which job it asks for.
type request struct {
	// keys are those of terms, in the prompt's order.
	keys  []string
	terms map[string]term
	// intents has a bit for each kind of work, such as fixing, that is asked for.
	intents uint
	// hasValue is set if the prompt has a name or a number.
	hasValue bool
}

func read(prompt string) request {
	r, v := request{terms: map[string]term{}}, words()
	add := func(key string, t term) {
		earlier, seen := r.terms[key]
		if !seen && len(r.keys) < limits.RecallTerms {
			r.keys, r.terms[key] = append(r.keys, key), t
		} else if earlier.inName {
			r.terms[key] = t
		}
	}
	prompt = fold(clip(prompt, limits.RecallPromptBytes))
	r.hasValue = len(Values(prompt)) > 0 || strings.ContainsFunc(prompt, unicode.IsDigit)
	for opening, bit := range v.openings {
		if strings.HasPrefix(prompt, opening) {
			r.intents |= bit
		}
	}
	for field := range strings.FieldsSeq(prompt) {
		name := strings.Trim(field, punctuation+"/")
		inName := isName(strings.Trim(field, punctuation))
		if inName {
			add(withoutDigits(name), term{name: name})
		}
		// The letters of a value such as "800px" count like those of a name.
		inName = inName || len(name) < 12 && strings.IndexAny(name, "0123456789") == 0 && v.same[name] == ""
		for _, word := range split(name) {
			key := stem(word)
			if !inName {
				r.intents |= v.intent[key]
			}
			if key = cmp.Or(v.same[key], key); !v.ignored[word] {
				add(key, term{common: v.common[key], inName: inName})
			}
		}
	}
	return r
}

const punctuation = ".,;:!?()[]{}<>\"'`“”‘’«»"

// isName reports whether a word looks like the name of a file or a folder.
func isName(word string) bool {
	return strings.ContainsAny(word, "/.") && len(word) > 3 && strings.ContainsFunc(word, unicode.IsLetter)
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "#") + "/"
}

// fold gives lower case without Latin accents.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0x300 && r < 0x370 {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

// split returns the words in a run of text. Digits are values and are left out.
// Scripts without spaces give each pair of neighbouring characters.
func split(text string) (all []string) {
	if _, listed := words().same[text]; listed { // such as i18n
		return []string{text}
	}
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
		runes := []rune(word)
		switch {
		case slices.ContainsFunc(runes, unspaced):
			for i := 1; i < len(runes); i++ {
				all = append(all, string(runes[i-1:i+1]))
			}
		case len(runes) > 1:
			all = append(all, word)
		}
	}
	return all
}

// stem drops an English ending, and whatever passes six letters, which serves
// for most endings in other languages.
func stem(word string) string {
	const shortest, longest = 3, 6
	for _, endings := range [][]string{{"ies", "ied", "ing", "ed", "s"}, {"e", "y"}} {
		for _, ending := range endings {
			if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest && !strings.HasSuffix(word, "ss") {
				word = rest
				break
			}
		}
	}
	runes := []rune(word)
	if n := len(runes); n > shortest && runes[n-1] == runes[n-2] { // as in "logging"
		runes = runes[:n-1]
	}
	return string(runes[:min(len(runes), longest)])
}

// threshold is the resemblance from which two prompts are taken for one job.
const threshold = 0.45

// resemblance is from 0 to 1: a mean of the share of each prompt that the other has
// too. The new one's counts for more, since a repeat is often put more briefly.
func (r request) resemblance(earlier request) float64 {
	var shared, added, dropped float64
	var sharesWord, addsWord bool
	for _, key := range r.keys {
		t := r.terms[key]
		if other, ok := earlier.terms[key]; ok {
			shared += t.shared(other)
			sharesWord = sharesWord || t.isWord() || other.isWord()
		} else {
			added += t.alone()
			addsWord = addsWord || t.isWord()
		}
	}
	for _, key := range earlier.keys {
		if _, ok := r.terms[key]; !ok {
			dropped += earlier.terms[key].alone()
		}
	}
	// Another job may well be asked of the next file of a series.
	if addsWord && !sharesWord {
		return 0
	}
	// One word in common is chance, unless the two differ in little but names.
	if shared < 1 || shared < 1.75 && added+dropped >= 1.5 {
		return 0
	}
	score := math.Pow(shared/(shared+added), 0.6) * math.Pow(shared/(shared+dropped), 0.4)
	if r.intents&^earlier.intents != 0 {
		score *= 0.5
	}
	// A job that comes again mostly names its new input. A prompt that names none
	// needs more in common.
	if !r.hasValue {
		score *= 0.8
	}
	return score
}

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
