// Pairs reviewers with pull requests by preference.
package stable_matching

import (
	"context"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// each reviewer's preferences
	Reviewers map[Reviewer][]Pull `json:"reviewers"`
	// each pull request's preferences
	Pulls map[Pull][]Reviewer `json:"pulls"`
}

type (
	Reviewer string
	Pull     string
)

func match[A, B ~string](as map[A][]B, bs map[B][]A) (map[B]A, int) {
	free := slices.Sorted(maps.Keys(as))
	next, held := map[A]int{}, map[B]A{}
	rounds := 0
	for ; len(free) > 0; rounds++ {
		a := free[0]
		b := as[a][next[a]]
		next[a]++
		switch rival, taken := held[b]; {
		case !taken:
			held[b], free = a, free[1:]
		case slices.Index(bs[b], a) < slices.Index(bs[b], rival):
			held[b], free[0] = a, rival
		}
	}
	return held, rounds
}

func Run(ctx context.Context, in Input) ([]any, error) {
	byPull, n := match(in.Reviewers, in.Pulls)
	byReviewer, m := match(in.Pulls, in.Reviewers)
	return []any{byPull, n, byReviewer, m}, nil
}
