// Solves a 6x6 sudoku by backtracking.
package sudoku_small

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// six rows, with dots for blanks
	Rows []string `json:"rows"`
}

type grid [6][6]int8

func (g *grid) allows(r, c int, v int8) bool {
	for i := range len(g) {
		if g[r][i] == v || g[i][c] == v || g[r/2*2+i/3][c/3*3+i%3] == v {
			return false
		}
	}
	return true
}

func solve(g grid, tries *int) (grid, bool) {
	for r := range g {
		for c := range g[r] {
			if g[r][c] != 0 {
				continue
			}
			for v := range int8(6) {
				if !g.allows(r, c, v+1) {
					continue
				}
				*tries++
				next := g
				next[r][c] = v + 1
				if done, ok := solve(next, tries); ok {
					return done, true
				}
			}
			return g, false
		}
	}
	return g, true
}

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var g grid
	for r, row := range in.Rows {
		for c, ch := range row {
			if ch != '.' {
				g[r][c] = int8(ch - '0')
			}
		}
	}
	tries := new(int)
	done, ok := solve(g, tries)
	return map[string]any{"puzzle": g, "solution": done, "ok": ok, "tries": tries}, nil
}
