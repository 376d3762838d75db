package linematch

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// needle is a text that is sought by its rarest byte, which the processor finds
// many bytes at a time.
type needle struct {
	text []byte
	rare int
}

const (
	// With more needles, or shorter ones, the automaton is quicker.
	mostNeedles    = 6
	shortestNeedle = 2

	// byFrequency has the usual bytes of source code, the commonest first.
	byFrequency = " e\tt0rnai,sox.cl()du1pf/m\"g_h=2bAS:v{}RTyIEC384M-6PN*OVDLw5k[]F97U"
)

func newNeedle(text string) needle {
	n := needle{text: []byte(text)}
	rank := func(b byte) uint { return uint(strings.IndexByte(byFrequency, b)) } // what is not listed is rarest
	for i, b := range n.text {
		if rank(b) > rank(n.text[n.rare]) {
			n.rare = i
		}
	}
	return n
}

// index returns where the needle first starts, or len(text).
func (n needle) index(text []byte) int {
	for at, misses := n.rare, 0; at < len(text); at, misses = at+1, misses+1 {
		if misses > 16+at/32 { // the byte is not rare here
			if i := bytes.Index(text[at-n.rare:], n.text); i >= 0 {
				return at - n.rare + i
			}
			break
		}
		i := bytes.IndexByte(text[at:], n.text[n.rare])
		if i < 0 {
			break
		}
		if at += i; bytes.HasPrefix(text[at-n.rare:], n.text) {
			return at - n.rare
		}
	}
	return len(text)
}

func needlesOf(re *syntax.Regexp) (needles []needle) {
	for _, text := range required(re) {
		needles = append(needles, newNeedle(text))
	}
	return needles
}

// required returns texts of which every match contains at least one, or nil.
func required(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpLiteral:
		// U+FFFD also matches any byte that is not UTF-8.
		if text := string(re.Rune); re.Flags&syntax.FoldCase == 0 && len(text) >= shortestNeedle && !slices.Contains(re.Rune, utf8.RuneError) {
			return []string{text}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := required(sub); selectivity(other) > selectivity(texts) {
				texts = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := required(sub)
			if texts = append(texts, other...); other == nil || len(texts) > mostNeedles {
				return nil
			}
		}
	}
	return texts
}

// selectivity is higher for texts that fewer lines will hold.
func selectivity(texts []string) float64 {
	if len(texts) == 0 {
		return 0
	}
	shortest := slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) })
	return float64(len(shortest)) / float64(len(texts))
}
