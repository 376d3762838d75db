// Runs a Turing machine on a blank tape.
package turing_beaver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the table in standard text notation
	Rules string `json:"rules"`
}

type config struct {
	state  byte
	symbol int
}

type action struct {
	write, move int
	next        byte
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	table := map[config]action{}
	for i, row := range strings.Split(in.Rules, "_") {
		for sym := range 2 {
			r := row[sym*3:]
			table[config{'A' + byte(i), sym}] = action{int(r[0] - '0'), (int(r[1]) - 'O') / 3, r[2]}
		}
	}

	var (
		tape        = map[int]int{}
		head, steps int
		state       byte = 'A'
	)
step:
	if a, ok := table[config{state, tape[head]}]; ok && steps < 500 {
		tape[head], head, state = a.write, head+a.move, a.next
		steps++
		goto step
	}

	var sb strings.Builder
	for _, i := range slices.Sorted(maps.Keys(tape)) {
		fmt.Fprint(&sb, tape[i])
	}
	return map[string]any{"steps": steps, "tape": sb.String(), "head": head, "state": string(state)}, nil
}
