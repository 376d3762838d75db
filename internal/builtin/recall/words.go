package recall

import (
	"cmp"
	_ "embed" // for the word lists
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

//go:embed words.txt
var wordLists string

// vocabulary is words.txt, which explains each list.
type vocabulary struct {
	ignored, polite, dates map[string]bool
	// verbs gives each verb's kind.
	verbs map[string]string
	// common and same are keyed by stem.
	common map[string]bool
	same   map[string]string
}

var words = sync.OnceValue(func() vocabulary {
	v := vocabulary{
		ignored: map[string]bool{}, polite: map[string]bool{}, dates: map[string]bool{},
		verbs: map[string]string{}, common: map[string]bool{}, same: map[string]string{},
	}
	section := ""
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
			case "[polite]":
				v.polite[word] = true
			case "[dates]":
				v.dates[word] = true
			case "[verbs]":
				v.verbs[word] = fields[0]
			case "[common]":
				v.common[stem(word)] = true
			case "[same]":
				v.same[stem(word)] = stem(fields[0])
			}
		}
	}
	return v
})

// termOf returns what a word has in common with its other forms and its synonyms.
func termOf(word string) string {
	root := stem(word)
	return cmp.Or(words().same[root], root)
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
	if _, listed := words().same[stem(text)]; listed { // such as i18n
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
