// Ranks five-card poker hands.
package poker_hands

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// hands such as "AS KD 3C 3D 7S"
	Hands []string `json:"hands"`
}

type Category int

const (
	High Category = iota
	Pair
	TwoPair
	Trips
	Straight
	Flush
	FullHouse
	Quads
	StraightFlush
)

func (c Category) String() string {
	return [...]string{"high", "pair", "two pair", "trips", "straight", "flush", "full house", "quads", "straight flush"}[c]
}

func classify(hand string) (Category, []int) {
	count, suits := map[int]int{}, map[byte]bool{}
	for _, c := range strings.Fields(hand) {
		count[strings.IndexByte("..23456789TJQKA", c[0])]++
		suits[c[1]] = true
	}
	ranks := slices.SortedFunc(maps.Keys(count), func(a, b int) int { return cmp.Or(count[b]-count[a], b-a) })
	run, flush := len(ranks) == 5 && ranks[0]-ranks[4] == 4, len(suits) == 1
	switch true {
	case run && flush:
		return StraightFlush, ranks
	case flush:
		return Flush, ranks
	case run:
		return Straight, ranks
	}
	return map[[2]int]Category{{4, 1}: Quads, {3, 2}: FullHouse, {3, 1}: Trips, {2, 2}: TwoPair, {2, 1}: Pair}[[2]int{count[ranks[0]], count[ranks[1]]}], ranks
}

func Run(ctx context.Context, in Input) (map[string]string, error) {
	out := map[string]string{}
	for _, h := range in.Hands {
		out[h] = fmt.Sprint(classify(h))
	}
	return out, nil
}
