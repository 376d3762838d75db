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
	p := Palette{
		Accent: "#b4530a", Dim: "#6b7280", Red: "#c62832", Green: "#1a7f37",
		Yellow: "#8a6100", Blue: "#0b5cc4", Purple: "#7c3fc9", Cyan: "#0b7285",
	}
	if dark {
		p = Palette{
			Accent: "#f5a35c", Dim: "#868e9c", Red: "#f47c7c", Green: "#86cf8e",
			Yellow: "#e5c578", Blue: "#7db4f5", Purple: "#c3a1f2", Cyan: "#72cbd0",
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
