package linematch

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
)

// agrees compares a matcher with package regexp, tried on every line.
func agrees(t *testing.T, m *Matcher, text string) {
	t.Helper()
	var want []Line
	re, start := regexp.MustCompile(m.String()), 0
	for whole := range strings.Lines(text) {
		line := strings.TrimSuffix(strings.TrimSuffix(whole, "\n"), "\r")
		if loc := re.FindStringIndex(line); loc != nil {
			want = append(want, Line{start, start + len(line), loc[0]})
		}
		start += len(whole)
	}
	if got := slices.Collect(m.Lines([]byte(text))); !slices.Equal(got, want) {
		t.Fatalf("%q in %.200q: got %v, want %v", m, text, got, want)
	}
}

func join(random *rand.Rand, n int, pieces ...string) string {
	var s strings.Builder
	for range n {
		s.WriteString(pieces[random.IntN(len(pieces))])
	}
	return s.String()
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		expr := join(random, 1+random.IntN(6), "a", "ab", "ba", "k", "é", "aé", ".", `\s`, `\w`, `\b`, `\B`, "[^a]", "^", "$", `\z`, `\n`, `a\x{FFFD}`,
			"*", "+", "?", "{2}", "|", "(ab|ba)", "(a|)", "(?i)", "(?s)", "(?m)")
		p, err := Compile(expr)
		if err != nil {
			continue
		}
		m := p.Matcher()
		for range 5 {
			agrees(t, m, join(random, random.IntN(30), "a", "a", "b", "A", "é", "É", "\u212A", " ", "\n", "\n", "\r\n", "\xFF", "\xC3"))
		}
	}
}

func TestAnAutomatonThatOutgrowsItsTable(t *testing.T) {
	p, err := Compile(`a[ab]{13}c`)
	if err != nil {
		t.Fatal(err)
	}
	m, random := p.Matcher(), rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 300 {
		text.WriteString(join(random, 100, "a", "b") + "c\n")
	}
	agrees(t, m, text.String())
	if n := len(m.automaton.threads); n > limits.SearchStates {
		t.Errorf("%d states", n)
	}
}

func TestANeedleWhoseRareByteIsEverywhere(t *testing.T) {
	p, err := Compile("eZ")
	if err != nil {
		t.Fatal(err)
	}
	for n := range 60 {
		agrees(t, p.Matcher(), strings.Repeat("Z", n)+"eZ\n"+strings.Repeat("Z", n))
	}
}

func FuzzLines(f *testing.F) {
	f.Add(`(?i)^a+\b|bc$`, "Aa b\r\nabc\n\n")
	f.Fuzz(func(t *testing.T, expr, text string) {
		if p, err := Compile(expr); err == nil {
			agrees(t, p.Matcher(), text)
		}
	})
}
