package recall

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/limits"
)

// request is a prompt reduced to what says which job it asks for.
type request struct {
	// words are those of its sentences, in order.
	words []string
	// names are those of its files and folders, and values its numbers and dates.
	names, values []string
	// keys are the keys of terms, in the prompt's order.
	keys  []string
	terms map[string]term
	// question is set if the prompt has a question mark.
	question bool
}

// term says where a prompt has a word: in a sentence, in a name, or in both.
type term struct {
	inSentence bool
	// name is the first that holds the word.
	name string
}

func read(prompt string) request {
	prompt = fold(clip(prompt, limits.RecallPromptBytes))
	r, v := request{terms: map[string]term{}, question: strings.ContainsAny(prompt, "?？")}, words()
	for field := range strings.FieldsSeq(prompt) {
		text, name := strings.Trim(field, punctuation+"/"), ""
		if isName(strings.Trim(field, punctuation)) {
			name, r.names = text, append(r.names, text)
		}
		if strings.ContainsFunc(text, unicode.IsDigit) || v.dates[text] {
			r.values = append(r.values, text)
		}
		for _, word := range split(text) {
			if name == "" {
				r.words = append(r.words, word)
			}
			if !v.ignored[word] && !v.dates[word] {
				r.add(termOf(word), name)
			}
		}
		if len(r.keys) == limits.RecallTerms || len(r.names)+len(r.values) >= limits.RecallTerms {
			break
		}
	}
	return r
}

// add notes a term of a name, or with no name, of a sentence.
func (r *request) add(key, name string) {
	t, known := r.terms[key]
	if !known {
		if len(r.keys) == limits.RecallTerms {
			return
		}
		r.keys, t.name = append(r.keys, key), name
	}
	t.inSentence = t.inSentence || name == ""
	r.terms[key] = t
}

// indexKeys are what a turn is stored and looked up by: its terms, and its names less
// their digits. Such a name still finds an old turn whose words many later ones have.
func (r request) indexKeys() []string {
	keys := slices.Clone(r.keys)
	for _, name := range r.names {
		keys = append(keys, withoutDigits(name)+"/")
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// firstWord is as a rule the request's verb, or the word that starts its question.
func (r request) firstWord() string {
	if i := slices.IndexFunc(r.words, func(word string) bool { return !words().polite[word] }); i >= 0 {
		return r.words[i]
	}
	return ""
}

// kinds lists the kinds of work that the request's verbs ask for.
func (r request) kinds() (kinds []string) {
	for _, word := range r.words {
		if kind := words().verbs[word]; kind != "" && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

const punctuation = ".,;:!?()[]{}<>\"'`“”‘’«»¿¡"

// isName reports whether a word looks like the name of a file or a folder.
func isName(word string) bool {
	return strings.ContainsAny(word, "/.") && len(word) > 3 && strings.ContainsFunc(word, unicode.IsLetter)
}

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
