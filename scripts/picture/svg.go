package main

import (
	"fmt"
	"html"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// The size of a cell and of the margin, in pixels.
const cellWidth, cellHeight, margin = 9, 20, 22

// draw places every word by its cell, so that columns line up in whichever
// monospaced font the reader has.
func draw(lines []uv.Line) string {
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>mentask forges a tool and uses it</title>
<rect width="100%%" height="100%%" rx="10" fill="#1b1d23"/>
<g font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="15" fill="#dcdfe4">
`, columns*cellWidth+2*margin, len(lines)*cellHeight+2*margin)
	for y, line := range lines {
		for x := 0; x < len(line); {
			start, word := x, ""
			for ; x < len(line) && strings.TrimSpace(line[x].Content) != "" && line[x].Style.Equal(&line[start].Style); x++ {
				word += line[x].Content
			}
			if word == "" {
				x++
				continue
			}
			fmt.Fprintf(&b, `<text x="%d" y="%d"%s>%s</text>`,
				margin+start*cellWidth, margin+y*cellHeight+15, attributes(line[start].Style), html.EscapeString(word))
		}
		b.WriteByte('\n')
	}
	return b.String() + "</g>\n</svg>\n"
}

func attributes(style uv.Style) (s string) {
	if style.Fg != nil {
		r, g, b, _ := style.Fg.RGBA()
		s += fmt.Sprintf(` fill="#%02x%02x%02x"`, r>>8, g>>8, b>>8)
	}
	if style.Attrs&uv.AttrBold != 0 {
		s += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrItalic != 0 {
		s += ` font-style="italic"`
	}
	return s
}
