// Suggests commands by edit distance with transpositions.
package spell_suggest

import (
	"context"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// valid commands
	Known []string `json:"known"`
	// what the user typed
	Typed []string `json:"typed"`
}

func distance[E comparable](a, b []E) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

type Match struct {
	Word  string
	Edits int
}

func Run(ctx context.Context, in Input) (map[string]Match, error) {
	out := make(map[string]Match, len(in.Typed))
	for _, t := range in.Typed {
		var ms []Match
		for _, k := range in.Known {
			ms = append(ms, Match{k, distance([]rune(t), []rune(k))})
		}
		out[t] = slices.MinFunc(ms, func(a, b Match) int { return a.Edits - b.Edits })
	}
	return out, nil
}
