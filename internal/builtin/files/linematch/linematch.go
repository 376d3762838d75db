// Package linematch finds the lines of a text that match a regular expression,
// many times faster than trying package regexp on each.
//
// A filter skips the lines that cannot match, and regexp judges the rest. So a
// filter may let too much through, but never too little.
package linematch

import (
	"bytes"
	"iter"
	"regexp"
	"regexp/syntax"
)

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	re   *regexp.Regexp
	prog *syntax.Prog
	// Every match contains one of the needles, if there are any.
	needles []needle
}

// Compile reads an expression in the syntax of package regexp.
func Compile(expr string) (*Pattern, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	prog, err := syntax.Compile(tree)
	return &Pattern{re: re, prog: prog, needles: needlesOf(tree)}, err
}

// String returns the expression.
func (p *Pattern) String() string { return p.re.String() }

// Matcher searches for a pattern. It builds its automaton during the search, so each
// goroutine needs its own.
type Matcher struct {
	*Pattern
	automaton *automaton
}

// Matcher returns a new matcher.
func (p *Pattern) Matcher() *Matcher { return &Matcher{p, newAutomaton(p.prog)} }

// Line is a matching line, text[Start:End], without its "\n" or "\r\n".
type Line struct {
	Start, End int
	// Offset is where in the line the first match starts.
	Offset int
}

// Lines yields the matching lines of text.
func (m *Matcher) Lines(text []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		ahead := make([]int, len(m.needles))
		for i := range ahead {
			ahead[i] = -1
		}
		for from := 0; from < len(text); {
			at := m.candidate(text, from, ahead)
			if at >= len(text) {
				return
			}
			start, end := from+bytes.LastIndexByte(text[from:at], '\n')+1, len(text)
			if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
				end = at + i
			}
			from = end + 1
			line := bytes.TrimSuffix(text[start:end], []byte("\r"))
			if len(m.needles) > 0 && len(line) > 0 && m.automaton.find(line) == len(line) {
				continue
			}
			if loc := m.re.FindIndex(line); loc != nil && !yield(Line{start, start + len(line), loc[0]}) {
				return
			}
		}
	}
}

// candidate returns an offset in the next line that may match, or len(text).
// ahead remembers where each needle is next, so that none is sought twice.
func (m *Matcher) candidate(text []byte, from int, ahead []int) int {
	if len(m.needles) == 0 {
		return from + m.automaton.find(text[from:])
	}
	first := len(text)
	for i := range m.needles {
		if ahead[i] < from {
			ahead[i] = from + m.needles[i].index(text[from:])
		}
		first = min(first, ahead[i])
	}
	return first
}
