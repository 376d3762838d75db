package inline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// list is a scrolling selection among the items that match what was typed.
type list struct {
	items    []screen.Item
	matches  []int // indexes into items, the best first
	selected int   // an index into matches
}

// filter keeps the items whose rank is 0 or more. Rank is given the query in lower case.
// Lower ranks come first, and equal ones keep their order.
func (l *list) filter(query string, rank func(item screen.Item, query string) int) {
	query = strings.ToLower(query)
	ranks := make([]int, len(l.items))
	l.matches, l.selected = nil, 0
	for i, item := range l.items {
		if ranks[i] = rank(item, query); ranks[i] >= 0 {
			l.matches = append(l.matches, i)
		}
	}
	slices.SortFunc(l.matches, func(a, b int) int { return cmp.Or(ranks[a]-ranks[b], a-b) })
}

// move applies an arrow key, and reports whether it was one.
func (l *list) move(key string) bool {
	if n := len(l.matches); n > 0 {
		l.selected = (l.selected + direction(key) + n) % n
	}
	return direction(key) != 0
}

func (l *list) rows(t *theme.Theme, width, height int) []string {
	if len(l.matches) > height {
		height = max(height-1, 1) // for the count
	}
	top := max(min(l.selected-height/2, len(l.matches)-height), 0)
	shown := l.matches[top:min(top+height, len(l.matches))]
	names, column := make([]string, len(shown)), 0
	for i, index := range shown {
		names[i] = termtext.Line(l.items[index].Name)
		column = max(column, ansi.StringWidth(names[i]))
	}
	var rows []string
	for i, index := range shown {
		row := "  " + names[i]
		if top+i == l.selected {
			row = t.Title.Render("▸ " + names[i])
		}
		if about := termtext.Line(l.items[index].About); about != "" {
			cells := min(column+2, max(width/2, width-30))
			row = theme.Pad(theme.Fit(row, cells), cells+2) + t.Dim.Render(about)
		}
		rows = append(rows, row)
	}
	if len(shown) < len(l.matches) {
		rows = append(rows, t.Dim.Render(fmt.Sprintf("  %d of %d", l.selected+1, len(l.matches))))
	}
	return rows
}

// rankWords matches an item that holds every word of the query.
func rankWords(item screen.Item, query string) int {
	name := strings.ToLower(item.Name)
	text := name + " " + strings.ToLower(item.About)
	for word := range strings.FieldsSeq(query) {
		if !strings.Contains(text, word) {
			return -1
		}
	}
	if strings.Contains(name, query) {
		return 0
	}
	return 1
}

// rankCommand matches only by prefix, since Enter runs the first match.
func rankCommand(item screen.Item, query string) int {
	switch name := strings.ToLower(item.Name); {
	case name == query:
		return 0
	case strings.HasPrefix(name, query):
		return 1
	}
	return -1
}

// rankPath prefers a match in the file's own name to one in its folders, that
// to scattered letters, and short paths to long ones.
func rankPath(item screen.Item, query string) int {
	const tier = 1 << 16
	path := strings.ToLower(item.Name)
	name := path[strings.LastIndexByte(path, '/')+1:]
	switch {
	case query == "":
		return strings.Count(path, "/")
	case strings.HasPrefix(name, query):
		return len(path)
	case strings.Contains(name, query):
		return tier + len(path)
	case strings.Contains(path, query):
		return 2*tier + len(path)
	}
	rest := path
	for _, r := range query {
		var found bool
		if _, rest, found = strings.Cut(rest, string(r)); !found {
			return -1
		}
	}
	return 3*tier + len(path)
}
