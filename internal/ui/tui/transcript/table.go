package transcript

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// Table shows rows of untrusted text in columns. The first column is highlighted, and
// the last wraps.
func (t *Transcript) Table(title string, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if row[i] = termtext.Line(row[i]); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	out := []string{t.Theme.Bold.Render(termtext.Line(title))}
	for _, row := range rows {
		lead, style := "  ", t.Theme.Accent
		for i, cell := range row[:len(row)-1] {
			lead, style = lead+theme.Pad(theme.Paint(style, cell), widths[i]+2), t.Theme.Plain
		}
		last, under := theme.Paint(t.Theme.Dim, row[len(row)-1]), strings.Repeat(" ", ansi.StringWidth(lead))
		if room := t.Width - len(under); room < min(30, widths[len(row)-1]+1) {
			out, lead, under = append(out, strings.TrimRight(lead, " ")), "    ", "    "
		}
		out = append(out, theme.Hang(lead, under, last, t.Width-1)...)
	}
	t.Print(out...)
}
