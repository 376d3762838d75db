// Package theme holds the terminal's colours, and the helpers that fit styled
// text to a width. Colour only ever repeats what a symbol or a word says, so
// nothing is lost without it.
package theme

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Theme holds the styles for one background. The colours of plain text and of the
// background are left to the terminal. It never changes once made.
type Theme struct {
	Plain, Bold, Accent, Title, Dim, DimItalic lipgloss.Style
	Good, Bad, Warn                            lipgloss.Style
	Blue, Purple, Cyan                         lipgloss.Style
}

// New returns the theme for a dark or a light background.
func New(dark bool) *Theme {
	pick := lipgloss.LightDark(dark)
	colour := func(onLight, onDark string) lipgloss.Style {
		return lipgloss.NewStyle().Foreground(pick(lipgloss.Color(onLight), lipgloss.Color(onDark)))
	}
	// All are among the 256 standard colours, so a terminal with no more than
	// those shows them exactly.
	accent, dim := colour("#af5f00", "#ffaf5f"), colour("#6c6c6c", "#949494")
	return &Theme{
		Bold: lipgloss.NewStyle().Bold(true), Accent: accent, Title: accent.Bold(true), Dim: dim, DimItalic: dim.Italic(true),
		Good: colour("#008700", "#87d787"), Bad: colour("#d70000", "#ff8787"), Warn: colour("#875f00", "#d7d787"),
		Blue: colour("#005fd7", "#87afff"), Purple: colour("#8700af", "#d7afff"), Cyan: colour("#005f87", "#5fd7d7"),
	}
}

// Fit cuts styled text to width cells, and marks the cut.
func Fit(s string, width int) string {
	return ansi.Truncate(s, max(width, 1), "…")
}

// Pad fills styled text with spaces up to width cells.
func Pad(s string, width int) string {
	return s + strings.Repeat(" ", max(width-ansi.StringWidth(s), 0))
}

// Untab turns tabs into spaces, since a tab has no width of its own.
func Untab(s string) string {
	return strings.ReplaceAll(s, "\t", "    ")
}

// Hang wraps styled text to width cells with a hanging indent: first goes before the
// first row and rest, which is as wide, before the others.
func Hang(first, rest, text string, width int) []string {
	room := max(width-ansi.StringWidth(first), 8)
	text = Untab(text)
	if strings.Contains(text, "\n") || ansi.StringWidth(text) > room {
		text = lipgloss.Wrap(text, room, "")
	}
	rows := strings.Split(text, "\n")
	for i := range rows {
		rows[i] = first + rows[i]
		first = rest
	}
	return rows
}

// Paint styles each line of s by itself. Lip Gloss would pad them to one width.
func Paint(style lipgloss.Style, s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = style.Render(line)
		}
	}
	return strings.Join(lines, "\n")
}

// Last returns the last n rows.
func Last(rows []string, n int) []string {
	return rows[max(len(rows)-max(n, 0), 0):]
}
