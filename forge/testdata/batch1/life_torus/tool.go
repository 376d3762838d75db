// Steps Conway's Life on a wrapping 6x6 board.
package life_torus

import (
	"context"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// starting rows, with # for a live cell
	Rows []string `json:"rows"`
	// generations to run
	Steps int `json:"steps"`
}

const size = 6

type board [size][size]bool

func (b board) next() (n board) {
	for y, row := range b {
		for x, alive := range row {
			c := 0
			for _, d := range [...]struct{ x, y int }{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}} {
				if b[(y+d.y+size)%size][(x+d.x+size)%size] {
					c++
				}
			}
			n[y][x] = c == 3 || alive && c == 2
		}
	}
	return
}

func (b board) String() string {
	var s []byte
	for y := range size {
		for x := range size {
			s = append(s, map[bool]byte{true: '#', false: '.'}[b[y][x]])
		}
		s = append(s, '/')
	}
	return string(s)
}

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var b board
	for y, r := range in.Rows {
		for x, c := range r {
			b[y][x] = c == '#'
		}
	}
	seen := map[board]int{b: 0}
	for i := range in.Steps {
		b = b.next()
		seen[b] = i + 1
	}
	return map[string]any{"final": fmt.Sprint(b), "distinct": len(seen)}, nil
}
