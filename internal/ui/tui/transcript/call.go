package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// Call is one tool call, running or finished.
type Call struct {
	// Number names the call for /artifacts.
	Number int

	id string
	// kind, title and subject are as the tool_call event gave them.
	kind, title, subject string
	args                 arguments
	started              time.Time
	waiting              bool     // for the user's answer
	diffShown            bool     // its question has printed its diff
	refused              bool     // by the user
	sources              []string // the plugin sources that its questions have printed

	cleaner termtext.Cleaner
	output  string   // the tail of what it has printed
	stages  []stage  // of a forge
	notices []string // from the forge, while it ran
	inside  []*Call  // the calls made inside it, with their ids and titles only

	result event.Event
}

func newCall(e event.Event) *Call {
	return &Call{id: e.ID, kind: e.ToolKind, title: termtext.Line(e.Title), subject: termtext.Line(e.Subject)}
}

// Title says in one clean line what the call does.
func (c *Call) Title() string { return strings.TrimSpace(c.title + " " + c.subject) }

// onlyReads reports whether the call reads, searches or fetches. The user is shown only
// the number of lines of such a result.
func (c *Call) onlyReads() bool { return c.kind == "read" || c.kind == "search" || c.kind == "fetch" }

// find returns c or the call inside it that has this id, or nil.
func (c *Call) find(id string) *Call {
	if c == nil || c.id == id {
		return c
	}
	if i := slices.IndexFunc(c.inside, func(inner *Call) bool { return inner.id == id }); i >= 0 {
		return c.inside[i]
	}
	return nil
}

// runningCall returns the running call that has this id, or that contains the call with
// this id.
func (t *Transcript) runningCall(id string) *Call {
	for _, c := range t.running {
		if c.find(id) != nil {
			return c
		}
	}
	return nil
}

func (t *Transcript) begin(e event.Event) {
	t.calls++
	c := newCall(e)
	c.Number, c.args, c.started = t.calls, parseArguments(e.Arguments), t.Now()
	t.running = append(t.running, c)
	if c.kind == "forge" {
		t.forged = c
	}
	if t.Plain {
		t.add(oneLine, []string{t.headline("tool:", c, "")})
	}
}

// nested folds what happens inside a delegate or a plugin into its call's row.
func (t *Transcript) nested(e event.Event) {
	c := t.runningCall(e.Parent)
	switch {
	case e.Type == event.Notice:
		t.notice(e)
	case c == nil:
	case e.Type == event.ToolCall:
		c.inside = append(c.inside, newCall(e))
	case e.Type == event.ToolResult:
		c.result.Diff += e.Diff
	}
}

func (c *Call) progress(e event.Event) {
	if e.Kind == "stage" {
		c.stages = append(c.stages, stage{termtext.Line(e.Name), termtext.Line(e.Text), e.Millis})
		return
	}
	c.output = tail(c.output + c.cleaner.Clean(e.Text))
}

func (t *Transcript) finish(e event.Event) {
	c := t.runningCall(e.ID)
	if c == nil {
		return
	}
	t.running = slices.DeleteFunc(t.running, func(other *Call) bool { return other == c })
	if e.Diff == "" {
		e.Diff = c.result.Diff
	}
	e.Content = termtext.Clean(e.Content)
	c.result, c.output = e, ""
	t.artifacts = append(t.artifacts, c)
	if len(t.artifacts) > limits.Artifacts {
		t.artifacts = slices.Delete(t.artifacts, 0, 1)
	}
	if c.kind == "plan" && !e.IsError {
		return // the plan itself was shown
	}
	body := t.body(c)
	t.add(oneLine, append([]string{t.headline(t.outcome(c), c, t.summary(c))}, body...))
	if len(body) > 1 {
		t.last = paragraph
	}
}

func (t *Transcript) outcome(c *Call) string {
	if c.result.IsError {
		return t.Theme.Bad.Render(t.mark("✗", "failed:"))
	}
	return t.Theme.Good.Render(t.mark("✓", "done:"))
}

// headline is a call's first row. The subject is cut to leave room for the detail.
func (t *Transcript) headline(mark string, c *Call, detail string) string {
	if detail != "" {
		detail = "  " + detail
	}
	row := strings.TrimSpace(mark + " " + t.Theme.Bold.Render(c.title) + " " + c.subject)
	return theme.Fit(row, t.Width-1-ansi.StringWidth(detail)) + detail
}

func (t *Transcript) summary(c *Call) string {
	var parts []string
	if added, removed := countChanges(c.result.Diff); added+removed > 0 && c.kind != "forge" {
		parts = append(parts, t.changes(added, removed))
	} else if c.onlyReads() && !c.result.IsError {
		parts = append(parts, t.Theme.Dim.Render(Count(len(lines(c.result.Content)), "line")))
	}
	if len(c.inside) > 0 {
		parts = append(parts, t.Theme.Dim.Render(Count(len(c.inside), "call")))
	}
	if took := t.Now().Sub(c.started); took >= time.Second {
		parts = append(parts, t.Theme.Dim.Render(Elapsed(took)))
	}
	return strings.Join(parts, t.Theme.Dim.Render(" · "))
}

// body is what stays on screen under a finished call.
func (t *Transcript) body(c *Call) []string {
	rows := t.stageRows(c, false)
	content := lines(c.result.Content)
	switch {
	case t.FullOutput:
		return content
	case c.kind == "command":
		keep := limits.TailLines
		if c.result.IsError {
			keep = limits.FailureLines
		}
		if len(content) == keep+1 { // the line takes no more room than a note that it is left out
			keep++
		}
		return t.quote(c, theme.Last(content, keep), len(content))
	case c.result.IsError:
		var wrapped []string
		for _, line := range content[:min(len(content), limits.TailLines)] {
			wrapped = append(wrapped, theme.Hang("", "", theme.Fit(line, limits.TailLines*t.Width), t.Width-5)...)
		}
		return append(rows, t.quote(c, wrapped[:min(len(wrapped), limits.TailLines)], max(len(content), len(wrapped)))...)
	case c.kind == "forge":
		return append(rows, t.forgeFooter(c)...)
	case c.result.Diff != "" && !c.diffShown:
		return t.compactDiff(c)
	case c.result.Diff != "" || c.onlyReads():
		return nil
	}
	return t.quote(c, content[:min(len(content), limits.TailLines)], len(content))
}

// quote draws some rows of a call's output, and says how many of total it omits.
func (t *Transcript) quote(c *Call, rows []string, total int) []string {
	var out []string
	for _, row := range rows {
		out = append(out, t.Theme.Dim.Render(theme.Fit("  "+t.mark("│ ", "")+row, t.Width-1)))
	}
	if total > len(rows) {
		out = append(out, t.more(c, total-len(rows)))
	}
	return out
}

func (t *Transcript) more(c *Call, n int) string {
	how := "ctrl+o"
	if t.Plain || t.Width >= 60 {
		how = fmt.Sprintf("/artifacts %d", c.Number)
	}
	return t.Theme.Dim.Render(fmt.Sprintf("  %s%s · %s", t.mark("╰ ", ""), Count(n, "more line"), how))
}

func (t *Transcript) liveCall(c *Call) []string {
	if c.waiting || c.kind == "ask" {
		return nil // the question stands in its place
	}
	detail := ""
	if took := t.Now().Sub(c.started); took >= time.Second {
		detail = t.Theme.Dim.Render(Elapsed(took.Truncate(time.Second)))
	}
	rows := append([]string{t.headline(t.Spinner(), c, detail)}, t.stageRows(c, true)...)
	output := theme.Last(lines(c.output), limits.TailLines)
	if n := len(c.inside); n > 0 {
		output = []string{c.inside[n-1].Title()}
	}
	return append(rows, t.quote(c, output, 0)...)
}

// tail keeps the end of text that only grows.
func tail(text string) string {
	if over := len(text) - limits.TailBytes; over > 0 {
		return strings.ToValidUTF8(text[over:], "")
	}
	return text
}

// Count says "1 line" or "2 lines".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Elapsed says how long something took, to the precision that matters.
func Elapsed(d time.Duration) string {
	if d < 10*time.Second {
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}
