package inline

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/trust"
)

// statusLine draws the segments. If they do not fit, it shortens them, and then drops
// segments from the end.
func statusLine(t *theme.Theme, s screen.Status, segments []string, width int) string {
	var line string
	for _, short := range []bool{false, true} {
		var parts []string
		for _, name := range segments {
			if part := segment(t, s, name, short); part != "" {
				parts = append(parts, part)
			}
		}
		for n := len(parts); n > 0 && (short || n == len(parts)); n-- {
			if line = strings.Join(parts[:n], t.Dim.Render(" · ")); ansi.StringWidth(line) <= width {
				return line
			}
		}
	}
	return line
}

func segment(t *theme.Theme, s screen.Status, name string, short bool) string {
	style, text := t.Dim, ""
	switch name {
	case "model":
		text = termtext.Line(s.Model)
		if _, bare, ok := strings.Cut(text, ":"); ok && short {
			text = theme.Fit(bare, 18)
		}
	case "mode":
		text = string(s.Mode)
		switch s.Mode {
		case trust.ReadOnly:
			style = t.Blue
		case trust.Auto:
			style = t.Good
		case trust.Full:
			style = t.Bad
		}
		if s.Planning {
			style, text = t.Blue, "planning"
		}
	case "level":
		text = s.Level
	case "context":
		if s.Window == 0 {
			break
		}
		percent := 100 * s.Used / s.Window
		if text = fmt.Sprintf("%d%%", percent); !short {
			text += " context"
		}
		if percent >= 70 {
			style = t.Warn
		}
	case "cost":
		if s.Cost != nil {
			text = screen.Dollars(*s.Cost)
		}
	case "branch":
		if text = termtext.Line(s.Branch); short {
			text = theme.Fit(text, 18)
		}
	case "jobs":
		if s.Jobs > 0 {
			style, text = t.Blue, transcript.Count(s.Jobs, "job")
		}
	case "plan":
		if s.PlanSteps > 0 {
			text = fmt.Sprintf("plan %d/%d", s.PlanDone, s.PlanSteps)
		}
	}
	return theme.Paint(style, text)
}
