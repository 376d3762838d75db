package markdown

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

func (s *Stream) tableRow(row string) {
	if len(s.table) >= limits.TableRows {
		head := s.table[:2:2]
		s.endTable()
		if isDivider(head[1]) {
			s.table, s.gap = head, true
		}
	}
	s.table = append(s.table, row)
}

func (s *Stream) endTable() {
	rows := s.table
	s.table = nil
	if width, ok := tableWidth(rows); ok {
		s.emit(s.inline.table(strings.Join(rows, "\n"), min(width, s.Width))...)
		return
	}
	for _, row := range rows {
		s.emit(theme.Hang("", "", row, s.Width)...)
	}
}

// tableWidth returns the width that rows need, since Glamour would stretch them
// over the whole screen. It fails unless they are a table that shows every cell:
// Markdown drops those that have no heading.
func tableWidth(rows []string) (int, bool) {
	if len(rows) < 2 || !isDivider(rows[1]) {
		return 0, false
	}
	widths := make([]int, len(cells(rows[0])))
	for i, row := range rows {
		cells := cells(row)
		if len(cells) > len(widths) || i == 1 && len(cells) != len(widths) {
			return 0, false
		}
		for j, cell := range cells {
			if i != 1 {
				widths[j] = max(widths[j], ansi.StringWidth(strings.TrimSpace(cell)))
			}
		}
	}
	total := -1 // no border after the last column
	for _, w := range widths {
		total += w + len(" | ")
	}
	return total, true
}

func cells(row string) []string {
	row = strings.ReplaceAll(row, `\|`, "/")
	return strings.Split(strings.TrimSuffix(row[1:], "|"), "|")
}

func isDivider(row string) bool {
	return strings.Contains(row, "-") && strings.Trim(row, "|-: ") == ""
}
