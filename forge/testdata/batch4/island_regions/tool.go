// Labels connected regions of a grid and measures them.
package island_regions

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// rows, with # for land
	Grid []string `json:"grid"`
}

type Region struct {
	Label           string
	Area, Perimeter int
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	cells := map[complex128]rune{}

	var order []complex128
	for y, row := range in.Grid {
		for x, c := range row {
			if p := complex(float64(x), float64(y)); c == '#' {
				cells[p] = c
				order = append(order, p)
			}
		}
	}

	var regions []Region
	for _, start := range order {
		if cells[start] != '#' {
			continue
		}
		label := 'A' + rune(len(regions))
		r := Region{Label: string(label)}
		cells[start] = label
		for todo := []complex128{start}; len(todo) > 0; todo = todo[1:] {
			r.Area++
			for i, d := 0, 1+0i; i < 4; i, d = i+1, d*1i {
				switch p := todo[0] + d; cells[p] {
				case 0:
					r.Perimeter++
				case '#':
					cells[p] = label
					todo = append(todo, p)
				}
			}
		}
		regions = append(regions, r)
	}
	return map[string]any{"regions": regions, "land": len(cells)}, nil
}
