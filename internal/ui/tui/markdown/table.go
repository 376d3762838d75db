package markdown

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"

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
	if isTable(rows) {
		s.emit(s.drawTable(rows)...)
		return
	}
	for _, row := range rows {
		s.emit(theme.Hang("", "", row, s.Width)...)
	}
}

// isTable reports whether rows are a table that shows every cell: Markdown drops
// those that have no heading.
func isTable(rows []string) bool {
	if len(rows) < 2 || !isDivider(rows[1]) {
		return false
	}
	columns := len(cells(rows[0]))
	return len(cells(rows[1])) == columns && !slices.ContainsFunc(rows, func(row string) bool { return len(cells(row)) > columns })
}

// drawTable is as wide as its cells need, or else wraps them to the screen.
func (s *Stream) drawTable(rows []string) []string {
	dividers := cells(rows[1])
	drawn := table.New().Border(lipgloss.NormalBorder()).BorderStyle(s.theme.Dim).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).
		StyleFunc(func(_, column int) lipgloss.Style {
			return s.theme.Plain.Padding(0, 1).Align(alignment(dividers[column]))
		})
	for i, row := range rows {
		styled := cells(row)
		for j, cell := range styled {
			styled[j] = s.inline.render(cell)
		}
		if i == 0 {
			drawn.Headers(styled...)
		} else if i > 1 {
			drawn.Row(styled...)
		}
	}
	text := drawn.String()
	if lipgloss.Width(text) > s.Width {
		text = drawn.Width(s.Width).String()
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func alignment(divider string) lipgloss.Position {
	switch {
	case !strings.HasSuffix(divider, ":"):
		return lipgloss.Left
	case strings.HasPrefix(divider, ":"):
		return lipgloss.Center
	}
	return lipgloss.Right
}

// cells splits a row at each bar that no backslash protects.
func cells(row string) []string {
	const bar = "\x00" // cleaned text has none
	all := strings.Split(strings.TrimSuffix(strings.ReplaceAll(row[1:], `\|`, bar), "|"), "|")
	for i, cell := range all {
		all[i] = strings.ReplaceAll(strings.TrimSpace(cell), bar, "|")
	}
	return all
}

func isDivider(row string) bool {
	return strings.Contains(row, "-") && strings.Trim(row, "|-: ") == ""
}
