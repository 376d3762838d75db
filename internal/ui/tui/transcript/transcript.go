// Package transcript turns an agent's events into rows: finished ones, which are printed
// once and never touched again, and the few live ones below them. It does no input or
// output. All untrusted text is cleaned here, on its way in.
package transcript

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"charm.land/lipgloss/v2"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/markdown"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// Transcript is the conversation as it is shown. It is not safe for concurrent use.
type Transcript struct {
	Theme *theme.Theme
	Width int
	// Now is the clock for elapsed times.
	Now func() time.Time
	// ShowReasoning prints the model's reasoning instead of only its latest line.
	ShowReasoning bool
	// FullOutput prints all of a command's output instead of its tail.
	FullOutput bool
	// Plain is for an output with no live area, which may be read aloud: calls
	// are announced when they start, and words stand for symbols.
	Plain bool

	rows      []string
	last      block
	reply     *reply
	running   []*Call
	artifacts []*Call
	calls     int
	replied   bool  // in this turn
	forged    *Call // this turn's forge, until its source has been shown
}

// block is the kind of what was printed last, which decides the spacing.
type block int

const (
	nothing   block = iota
	paragraph       // stands apart from its neighbours
	oneLine         // stays close to others of its kind
)

// Take returns the rows finished since it was last called.
func (t *Transcript) Take() []string {
	rows := t.rows
	t.rows = nil
	return rows
}

// Ready reports whether [Transcript.Take] has anything to return.
func (t *Transcript) Ready() bool { return len(t.rows) > 0 }

// Event shows what happened.
func (t *Transcript) Event(e event.Event) {
	if e.Parent != "" {
		t.nested(e)
		return
	}
	switch e.Type {
	case event.Text, event.Reasoning:
		t.replied = t.replied || e.Type == event.Text
		t.fragment(e)
	case event.Discard:
		t.discard()
	case event.ToolCall:
		t.endReply()
		t.begin(e)
	case event.Progress:
		if c := t.runningCall(e.ID); c != nil {
			c.progress(e)
		}
	case event.ToolResult:
		t.finish(e)
	case event.Plan:
		t.plan(e.Plan)
	case event.Notice:
		t.notice(e)
	case event.File:
		t.Note("Attached " + e.Name + ", saved as")
		t.add(oneLine, []string{termtext.Line(e.Path)}) // in one piece, so that it can be copied
	case event.Usage:
		t.endReply()
	case event.Done:
		if !t.replied && e.Text != "" { // a routine's answer is not streamed
			t.Source("", e.Text)
		}
		t.replied = false
		t.done(e.Reason)
	}
}

// Live returns the rows that are still changing.
func (t *Transcript) Live() []string {
	var rows []string
	kind := oneLine
	if t.reply != nil {
		rows, kind = t.reply.live(t), paragraph
		if t.reply.printed {
			return rows
		}
	}
	for _, c := range t.running {
		rows = append(rows, t.liveCall(c)...)
	}
	if len(rows) > 0 && t.needsBlankRow(kind) {
		rows = append([]string{""}, rows...)
	}
	return rows
}

// Print adds a block of styled rows, which must be clean.
func (t *Transcript) Print(rows ...string) { t.add(paragraph, rows) }

// User shows what the user said.
func (t *Transcript) User(text string) {
	t.endReply()
	t.forged = nil
	start := strings.ToValidUTF8(text[:min(len(text), limits.PromptRows*t.Width*utf8.UTFMax)], "")
	rows := theme.Hang(t.Theme.Title.Render(t.mark("❯", "you:"))+" ", "  ", theme.Paint(t.Theme.Bold, termtext.Clean(start)), t.Width)
	if len(rows) > limits.PromptRows {
		rows = append(rows[:limits.PromptRows], t.Theme.Dim.Render(fmt.Sprintf("  … %.1f kB in all", float64(len(text))/1000)))
	}
	t.Print(rows...)
}

// Note shows a remark of mentask's own.
func (t *Transcript) Note(text string) { t.remark(t.Theme.Dim, "·", "note:", text) }

// Warn shows something that the user may want to act on.
func (t *Transcript) Warn(text string) { t.remark(t.Theme.Warn, "!", "warning:", text) }

// Error shows a failure.
func (t *Transcript) Error(text string) { t.remark(t.Theme.Bad, "✗", "error:", text) }

// Markdown shows a whole document.
func (t *Transcript) Markdown(text string) {
	s := markdown.NewStream(t.Theme, t.Width)
	t.Print(append(s.Write(termtext.Clean(text)), s.Close()...)...)
}

// Text shows untrusted text with no formatting.
func (t *Transcript) Text(text string) { t.Print(lines(termtext.Clean(text))...) }

func (t *Transcript) remark(style lipgloss.Style, symbol, word, text string) {
	mark := t.mark(symbol, word)
	text = theme.Paint(style, strings.TrimSpace(termtext.Clean(text)))
	t.add(oneLine, theme.Hang(style.Render(mark)+" ", "  ", text, t.Width))
}

func (t *Transcript) mark(symbol, word string) string {
	if t.Plain {
		return word
	}
	return symbol
}

func (t *Transcript) needsBlankRow(kind block) bool {
	return t.last != nothing && (kind != oneLine || t.last != oneLine)
}

func (t *Transcript) add(kind block, rows []string) {
	if len(rows) == 0 {
		return
	}
	if t.needsBlankRow(kind) {
		t.rows = append(t.rows, "")
	}
	t.rows, t.last = append(t.rows, rows...), kind
}

func (t *Transcript) notice(e event.Event) {
	switch e.Kind {
	case "error":
		t.endReply()
		t.Error(e.Text)
	case "steer":
		t.User(e.Text)
	case "plugin":
		if n := len(t.running); n > 0 && t.running[n-1].kind == "forge" {
			t.running[n-1].notices = append(t.running[n-1].notices, termtext.Line(e.Text))
			return
		}
		t.Note(e.Text)
	case "handoff", "port", "sandbox", "recall", "routine":
		t.Note(e.Text)
	default:
		t.Warn(e.Text)
	}
}

func (t *Transcript) done(reason string) {
	t.endReply()
	for len(t.running) > 0 {
		t.finish(event.Event{ID: t.running[0].id, Content: "did not finish", IsError: true})
	}
	if reason == "interrupted" {
		t.Warn("Interrupted.")
	}
}

func (t *Transcript) plan(steps []event.Step) {
	rows := []string{t.Theme.Bold.Render("Plan")}
	for _, step := range steps {
		mark, style := t.Theme.Dim.Render(t.mark("○", "to do:")), t.Theme.Plain
		switch step.Status {
		case "done":
			mark, style = t.Theme.Good.Render(t.mark("✓", "done:")), t.Theme.Dim
		case "active":
			mark, style = t.Theme.Accent.Render(t.mark("●", "now:")), t.Theme.Bold
		}
		rows = append(rows, theme.Hang("  "+mark+" ", "    ", style.Render(termtext.Line(step.Text)), t.Width)...)
	}
	t.Print(rows...)
}

// Spinner returns the spinner's frame for now.
func (t *Transcript) Spinner() string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	frame := t.Now().UnixMilli() / limits.SpinnerFrame.Milliseconds()
	return t.Theme.Accent.Render(string(frames[frame%int64(len(frames))]))
}

// lines splits clean text into rows, with none for the last newline.
func lines(text string) []string {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return nil
	}
	return strings.Split(theme.Untab(text), "\n")
}
