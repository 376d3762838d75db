// Counts a ranked-choice vote.
package instant_runoff

import (
	"context"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// each voter's ranking
	Ballots [][]string `json:"ballots"`
}

type Outcome struct {
	Rounds []map[string]int
	Winner string
}

func Run(ctx context.Context, in Input) (*Outcome, error) {
	out := new(Outcome)
	dropped := map[string]bool{}
	for out.Winner == "" {
		tally, live := map[string]int{}, 0
	ballots:
		for _, b := range in.Ballots {
			for _, c := range b {
				if !dropped[c] {
					tally[c]++
					live++
					continue ballots
				}
			}
		}
		out.Rounds = append(out.Rounds, tally)
		names := slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(tally))), func(a, b string) int { return tally[a] - tally[b] })
		if top := names[len(names)-1]; 2*tally[top] > live {
			out.Winner = top
		} else {
			dropped[names[0]] = true
		}
	}
	return out, nil
}
