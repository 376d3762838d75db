package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/termtext"
	"github.com/mentask-go/mentask/internal/tui/theme"
	"github.com/mentask-go/mentask/trust"
)

// Subject prints what a question is about, from the gate's own account of the
// call and with nothing hidden. It goes into the scrollback, where any length can
// be read. Past [limits.SubjectLines] the remaining rows are returned instead,
// for the question to offer.
func (t *Transcript) Subject(q trust.Question) (rest []string) {
	t.endReply()
	c := t.call(q.CallID)
	if c != nil {
		c.waiting, c.shown = true, q.Access.Diff != "" && c.id == q.CallID
	}
	verb, _ := wording(q.Tool)
	head := t.Theme.Warn.Render(t.mark("?", "approve:")) + " " + t.Theme.Bold.Render(termtext.Line(verb))
	rows := t.subjectRows(q.Access)
	if c != nil && c.id == q.CallID {
		if q.Tool == forgeTool {
			head += " " + termtext.Line(c.args.text("name"))
		}
		if q.Access.Command+q.Access.Diff+q.Access.Source == "" {
			rows = append(t.barred(t.argumentRows(c, "")), rows...)
		}
	}
	if len(rows) > limits.SubjectLines && !t.Plain {
		rows, rest = rows[:limits.SubjectLines], rows[limits.SubjectLines:]
	}
	if len(rest) > 0 {
		rows = append(slices.Clip(rows), t.Theme.Warn.Render("  … and "+Count(len(rest), "more line")))
	} else if len(rows) > limits.DiffLines {
		// The start may have scrolled out of sight.
		rows = append(rows, t.Theme.Warn.Render("  ↑ "+Count(len(rows), "line")+" in all"))
	}
	t.Print(slices.Concat([]string{head}, rows, t.termRows(q))...)
	return rest
}

// Answered lets a call go on after its question. Its clock starts again, since
// the wait was the user's.
func (t *Transcript) Answered(q trust.Question, a trust.Answer) {
	if c := t.call(q.CallID); c != nil {
		c.waiting, c.refused, c.started = false, !a.Allow, t.Now()
	}
}

func (t *Transcript) subjectRows(a trust.Access) []string {
	var rows []string
	if a.Command != "" {
		rows = t.barred(t.sourceRows("bash", a.Command))
	}
	if a.Source != "" {
		rows = append(rows, t.barred(t.sourceRows("go", a.Source))...)
	}
	rows = append(rows, t.wholeDiff(a.Diff)...)
	return rows
}

// termRows say what else a yes would grant, and why the gate asks.
func (t *Transcript) termRows(q trust.Question) (rows []string) {
	add := func(label string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			label = t.Theme.Dim.Render(fmt.Sprintf("  %-9s", label))
			rows = append(rows, theme.Hang(label, strings.Repeat(" ", 11), termtext.Reveal(text), t.Width-1)...)
		}
	}
	a := q.Access
	if a.Source != "" || len(a.Capabilities) > 0 {
		add("can", cmp.Or(strings.Join(a.Capabilities, ", "), "only compute"))
	}
	if a.Diff == "" {
		add("reads", a.Reads...)
		add("writes", a.Writes...)
	}
	add("reaches", a.Hosts...)
	add("why", q.Reason)
	return rows
}

// barred puts a bar before every row on screen, so that no line of a subject can
// pass for one of ours.
func (t *Transcript) barred(rows []string) []string {
	if t.Plain {
		return rows
	}
	var out []string
	for _, row := range rows {
		bar := "│"
		for part := range strings.SplitSeq(ansi.Hardwrap(row, max(t.Width-5, 8), true), "\n") {
			out = append(out, "  "+t.Theme.Dim.Render(bar)+" "+part)
			bar = "┆"
		}
	}
	return out
}
