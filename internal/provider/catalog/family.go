package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Similarity is how close a model is to one in the table.
type Similarity int

// The degrees of similarity, from the lowest.
const (
	Unrelated Similarity = iota
	// SameFamily names share their first word: claude-new-6 and claude-opus-5-5.
	SameFamily
	// SameLine names differ only in version: claude-opus-6 and claude-opus-5-5.
	SameLine
	// SameModel names differ only in spelling: anthropic/claude-opus-5.5 and claude-opus-5-5.
	SameModel
)

// MostSimilar returns the model, at one of providers, whose name is most similar to name.
// Among equally similar ones it takes the latest version that is not above name's.
func (t Table) MostSimilar(name string, providers ...string) (best Model, closest Similarity) {
	wanted := parseName(name)
	var bestVersion []int
	for _, m := range t.Models {
		if provider, _, _ := strings.Cut(m.ID, ":"); !slices.Contains(providers, provider) {
			continue
		}
		other := parseName(m.Name())
		similarity := wanted.similarity(other)
		better := cmp.Or(cmp.Compare(similarity, closest), wanted.prefers(other.version, bestVersion), len(best.ID)-len(m.ID))
		if similarity != Unrelated && better > 0 {
			best, closest, bestVersion = m, similarity, other.version
		}
	}
	return best, closest
}

// parsedName is a model's name without its vendor, region, date and tag.
type parsedName struct {
	words   []string
	version []int
}

func parseName(name string) (p parsedName) {
	const largestVersion = 99 // larger numbers are dates and sizes
	name, _, _ = strings.Cut(strings.ToLower(name[strings.LastIndexByte(name, '/')+1:]), ":")
	for field := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("-._@ ", r) }) {
		word := strings.TrimRight(field, "0123456789")
		if !slices.Contains([]string{"", "v", "latest", "preview", "exp", "us", "eu", "apac", "global", "anthropic", "openai"}, word) {
			p.words = append(p.words, word)
		}
		if n, err := strconv.Atoi(field[len(word):]); err == nil && n > largestVersion {
			break
		} else if err == nil {
			p.version = append(p.version, n)
		}
	}
	return p
}

func (p parsedName) similarity(other parsedName) Similarity {
	switch {
	case len(p.words) == 0 || len(other.words) == 0 || p.words[0] != other.words[0]:
		return Unrelated
	case !slices.Equal(p.words, other.words):
		return SameFamily
	case !slices.Equal(p.version, other.version):
		return SameLine
	}
	return SameModel
}

// prefers is above zero if version a suits p better than b does.
func (p parsedName) prefers(a, b []int) int {
	above := func(v []int) bool { return p.version != nil && slices.Compare(v, p.version) > 0 }
	if above(a) || above(b) {
		return slices.Compare(b, a)
	}
	return slices.Compare(a, b)
}
