package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/trust"
)

// Subject prints the call that a question is about, as the gate saw it and with hidden
// characters spelled out. It goes into the scrollback, where any length can be read.
// Rows past [limits.SubjectLines] are returned instead, for the question to offer, and
// so is a saved plugin's source that has been shown before.
func (t *Transcript) Subject(q trust.Question) (rest []string) {
	t.endReply()
	c := t.runningCall(q.CallID)
	if c != nil {
		c.waiting, c.diffShown = true, q.Access.Diff != "" && c.id == q.CallID
	}
	asked := cmp.Or(c.find(q.CallID), &Call{title: termtext.Line(q.Tool)})
	if c == nil && q.Opens != "" {
		asked.title = "Job" // its call has ended
	}
	head := t.Theme.Warn.Render(t.mark("?", "approve:")) + " " + t.Theme.Bold.Render(asked.title)
	if q.Access.Digest != "" && t.hasShown(q.Access.Source) {
		t.Print(slices.Concat([]string{head}, t.withBar(t.argumentRows(asked.args)), t.grantRows(q))...)
		return t.withBar(t.sourceRows("go", q.Access.Source))
	}
	if c != nil && q.Access.Source != "" {
		c.sources = append(c.sources, q.Access.Source)
	}
	rows := t.subjectRows(q, asked)
	if asked.kind == "forge" {
		head += " " + asked.subject
	} else if q.Access.Source == "" && q.Access.Command == "" && strings.HasPrefix(q.Access.Diff, "--- ") && len(rows) > 0 {
		head, rows = head+rows[0][1:], rows[1:] // the file's name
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
	t.Print(slices.Concat([]string{head}, rows, t.grantRows(q))...)
	return rest
}

func (t *Transcript) hasShown(source string) bool {
	return slices.ContainsFunc(slices.Concat(t.running, t.artifacts), func(c *Call) bool { return slices.Contains(c.sources, source) })
}

// Answered shows a call as running again after its question. Its clock restarts, so that
// the time spent waiting for the user is not counted.
func (t *Transcript) Answered(q trust.Question, a trust.Answer) {
	if c := t.runningCall(q.CallID); c != nil {
		c.waiting, c.refused, c.started = false, !a.Allow, t.Now()
	}
}

func (t *Transcript) subjectRows(q trust.Question, c *Call) []string {
	a, args, shown := q.Access, c.args, c.sourceArguments()
	var rows []string
	switch {
	case a.Command != "":
		rows = t.sourceRows("bash", a.Command)
	case a.Source != "":
		rows = t.sourceRows("go", a.Source)
		if others := t.argumentRows(args, shown...); len(others) > 0 {
			rows = slices.Concat(rows, []string{""}, others)
		}
	case a.Diff == "":
		rows = t.argumentRows(args)
	}
	// The diff of a new plugin would only repeat its source and examples.
	if a.Source != "" && !keepsOrRemoves(a.Diff) {
		return t.withBar(rows)
	}
	return append(t.withBar(rows), t.wholeDiff(a.Diff)...)
}

func keepsOrRemoves(diff string) bool {
	return slices.ContainsFunc(parseDiff(diff), func(row diffRow) bool { return row.kind == ' ' || row.kind == '-' })
}

// grantRows say what else a yes would grant, and why the gate asks.
func (t *Transcript) grantRows(q trust.Question) (rows []string) {
	add := func(label string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			rows = append(rows, theme.Hang("  ", "    ", t.Theme.Warn.Render(label+":")+" "+termtext.Reveal(text), t.Width-1)...)
		}
	}
	a := q.Access
	if a.Source != "" || len(a.Capabilities) > 0 {
		add("Capabilities", cmp.Or(strings.Join(a.Capabilities, ", "), "none, it can only compute"))
	}
	if a.Diff == "" {
		add("Reads", a.Reads...)
		add("Writes", a.Writes...)
	}
	add("Reaches", a.Hosts...)
	if q.Reason != "" {
		add("Why ask", "it "+q.Reason)
	}
	return rows
}

// withBar puts a bar before every row on screen, so that no line of a subject can be
// mistaken for mentask's own.
func (t *Transcript) withBar(rows []string) []string {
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
