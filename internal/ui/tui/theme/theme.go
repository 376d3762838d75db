// Package theme holds the terminal's colours, and the helpers that fit styled
// text to a width. Colour only ever repeats what a symbol or a word says, so
// nothing is lost without it.
package theme

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Palette is a theme's colours, as #rrggbb. Text and background are left to the
// terminal.
type Palette struct {
	Accent, Dim, Red, Green, Yellow, Blue, Purple, Cyan string
}

// Theme is a palette with its styles. It never changes once made.
type Theme struct {
	Palette Palette

	Plain, Bold, Accent, Title, Dim, Aside lipgloss.Style
	Good, Bad, Warn                        lipgloss.Style
	Blue, Purple, Cyan                     lipgloss.Style
}

// New returns the theme for a dark or a light background.
func New(dark bool) *Theme {
	// All are among the 256 standard colours, so a terminal with no more than
	// those shows them exactly.
	p := Palette{
		Accent: "#af5f00", Dim: "#6c6c6c", Red: "#d70000", Green: "#008700",
		Yellow: "#875f00", Blue: "#005fd7", Purple: "#8700af", Cyan: "#005f87",
	}
	if dark {
		p = Palette{
			Accent: "#ffaf5f", Dim: "#949494", Red: "#ff8787", Green: "#87d787",
			Yellow: "#d7d787", Blue: "#87afff", Purple: "#d7afff", Cyan: "#5fd7d7",
		}
	}
	ink := func(hex string) lipgloss.Style { return lipgloss.NewStyle().Foreground(lipgloss.Color(hex)) }
	return &Theme{
		Palette: p,
		Bold:    lipgloss.NewStyle().Bold(true),
		Accent:  ink(p.Accent), Title: ink(p.Accent).Bold(true),
		Dim: ink(p.Dim), Aside: ink(p.Dim).Italic(true),
		Good: ink(p.Green), Bad: ink(p.Red), Warn: ink(p.Yellow),
		Blue: ink(p.Blue), Purple: ink(p.Purple), Cyan: ink(p.Cyan),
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

// Hang wraps styled text to width cells, with first before its first row and
// rest, which is as wide, before the others.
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
