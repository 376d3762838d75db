package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/limits"
)

// notFoundError explains why old_string is not in text, so that the next call works.
func (in editInput) notFoundError(text string) error {
	message := "old_string was not found."
	want := strings.Split(strings.Trim(withLF(in.Old), "\n"), "\n")
	if number, _, ok := strings.Cut(want[0], "|"); ok && number != "" && strings.Trim(number, "0123456789") == "" {
		message += ` Leave out the "N|" before each line.`
	} else if strings.TrimSpace(in.New) != "" && !strings.Contains(in.Old, in.New) && strings.Count(text, in.New) == 1 {
		message += " new_string is there already: this edit may have been made."
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	start, ok := nearest(lines, want)
	if !ok {
		return errors.New(message + " No line is like it; read the file again.")
	}
	// A long old_string is shown from just before its first wrong line.
	agree := 0
	for agree < len(want) && start+agree < len(lines) && lines[start+agree] == want[agree] {
		agree++
	}
	end := min(start+len(want), len(lines))
	from := max(start, min(start+agree-2, end-limits.NearestLines))
	var out strings.Builder
	for n := from; n < min(end, from+limits.NearestLines); n++ {
		fmt.Fprintf(&out, "\n%d|%s", n+1, showWhitespace(lines[n], want[n-start]))
	}
	return fmt.Errorf("%s The nearest lines (→ is a tab, · a space):%s", message, out.String())
}

// nearest returns where in lines the wanted ones fit best. The longest few of
// them each vote for a start, so that the time is linear in the file.
func nearest(lines, want []string) (start int, ok bool) {
	order := make([]int, len(want))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(strings.TrimSpace(want[b])) - len(strings.TrimSpace(want[a])) })
	const voters, enough = 6, 0.4
	votes := make([]float64, len(lines))
	for _, w := range order[:min(len(order), voters)] {
		pairs := bigramsOf(strings.TrimSpace(want[w]))
		for n, line := range lines {
			if score := pairs.similarity(strings.TrimSpace(line)); score >= enough && (n >= w || votes[0] == 0) {
				votes[max(n-w, 0)] += score * score
			}
		}
	}
	best := slices.Max(votes)
	return slices.Index(votes, best), best > 0
}

// bigrams counts the pairs of neighbouring bytes in a line.
type bigrams struct {
	counts [1 << 16]int32
	size   int
}

func bigramsOf(line string) *bigrams {
	p := &bigrams{size: max(len(line)-1, 0)}
	p.add(line)
	return p
}

func (p *bigrams) add(line string) {
	for i := 1; i < len(line); i++ {
		p.counts[int(line[i-1])<<8|int(line[i])]++
	}
}

// similarity runs from 0 to 1. The pairs that only line has count little, because
// old_string may be part of a line.
func (p *bigrams) similarity(line string) float64 {
	var shared, beyond float64
	for i := 1; i < len(line); i++ {
		left := &p.counts[int(line[i-1])<<8|int(line[i])]
		if *left--; *left >= 0 {
			shared++
		} else {
			beyond++
		}
	}
	p.add(line) // restores the counts
	return shared / max(float64(p.size)+beyond/4, 1)
}

// showWhitespace marks tabs, spaces at either end and unprintable characters. Of a
// long line it keeps the part where want begins.
func showWhitespace(line, want string) string {
	if len(line) > limits.SearchLineBytes {
		want = strings.TrimSpace(want)
		line = excerptAround(line, max(0, strings.Index(line, want[:min(len(want), 12)])))
	}
	indent, end := len(indentOf(line)), len(strings.TrimRight(line, spaceAndTab))
	var out strings.Builder
	for i, r := range line {
		switch {
		case r == '\t':
			out.WriteRune('→')
		case r == ' ' && (i < indent || i >= end):
			out.WriteRune('·')
		case !unicode.IsPrint(r):
			fmt.Fprintf(&out, "‹%U›", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
