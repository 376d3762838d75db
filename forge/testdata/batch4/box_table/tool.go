// Draws rows as a box table with typed columns.
package box_table

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// rows to draw
	Rows []File `json:"rows"`
}

type File struct {
	Name string
	Size int
	OK   bool
}

type Column[R any] struct {
	Title string
	Right bool
	Cell  func(R) any
}

func draw[R any](rows []R, cols ...Column[R]) []string {
	lines := make([]string, len(rows)+1)
	for _, c := range cols {
		cells := []string{c.Title}
		w := len(c.Title)
		for _, r := range rows {
			s := fmt.Sprint(c.Cell(r))
			cells, w = append(cells, s), max(w, len([]rune(s)))
		}
		if !c.Right {
			w = -w
		}
		for i, s := range cells {
			lines[i] += fmt.Sprintf("│ %*s ", w, s)
		}
	}
	return slices.Insert(lines, 1, strings.Map(func(r rune) rune {
		if r == '│' {
			return '├'
		}
		return '─'
	}, lines[0]))
}

type commas int

func (n commas) String() string {
	if n < 1000 {
		return strconv.Itoa(int(n))
	}
	return fmt.Sprintf("%v,%03d", n/1000, n%1000)
}

func Run(ctx context.Context, in Input) ([]string, error) {
	return draw(in.Rows, []Column[File]{
		{Title: "Name", Cell: func(f File) any { return f.Name }},
		{"Size", true, func(f File) any { return commas(f.Size) }},
		{Title: "OK", Cell: func(f File) any { return f.OK }},
	}...), nil
}
