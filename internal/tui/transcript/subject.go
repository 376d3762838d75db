package transcript

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/termtext"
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
	t.Print(append([]string{head}, rows...)...)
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

// Terms lists what a yes would grant, beyond what [Transcript.Subject] printed.
func Terms(q trust.Question) (terms [][2]string) {
	add := func(label string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			terms = append(terms, [2]string{label, strings.ReplaceAll(termtext.Reveal(text), "\n", "‹0A›")})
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
	if q.TrustFolder {
		add("trusts", "this folder, which forging needs")
	}
	add("why", q.Reason)
	return terms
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
