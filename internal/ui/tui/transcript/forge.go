package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// stage is a step of a forge that has been passed.
type stage struct {
	name, detail string
	millis       float64
}

// stageRows draws a forge's checklist: what is passed, with its time, then the
// stage that is running or that failed.
func (t *Transcript) stageRows(c *Call, live bool) []string {
	if c.kind != "forge" {
		return nil
	}
	ahead := []string{"parse", "types", "capabilities", "examples", "loaded"}
	var rows []string
	for _, s := range c.stages {
		ahead = ahead[slices.Index(ahead, s.name)+1:]
		row := fmt.Sprintf("%s %-12s %s  %s", t.Theme.Good.Render(t.mark("✓", "passed:")), s.name,
			t.Theme.Dim.Render(fmt.Sprintf("%7.1f ms", s.millis)), theme.Paint(t.Theme.Cyan, s.detail))
		rows = append(rows, theme.Fit(strings.TrimSpace(row), t.Width-3))
	}
	switch {
	case len(ahead) == 0:
	case live:
		rows = append(rows, t.Spinner()+" "+ahead[0])
		for _, name := range ahead[1:] {
			rows = append(rows, t.Theme.Dim.Render("○ "+name))
		}
	case c.result.IsError && len(rows) > 0 && !c.refused:
		rows = append(rows, t.outcome(c)+" "+ahead[0])
	}
	for i := range rows {
		rows[i] = "  " + rows[i]
	}
	for _, text := range c.notices {
		rows = append(rows, t.quote(c, theme.Hang("", "", text, t.Width-5), 0)...)
	}
	return rows
}

func (t *Transcript) forgeFooter(c *Call) []string {
	if c.args.text("source") == "" { // it was kept from an earlier call
		return nil
	}
	how := "ctrl+o"
	if t.Plain {
		how = fmt.Sprint("/artifacts ", c.Number)
	}
	size := Count(len(lines(c.args.text("source"))), "line")
	return []string{t.Theme.Dim.Render(fmt.Sprintf("  %s%s shows the source, %s", t.mark("╰ ", ""), how, size))}
}
