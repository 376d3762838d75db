// Package headless renders the event stream for a run that is not interactive.
package headless

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// JSON writes each event as one line. Notices from start-up are held back, so that the
// first line is always the session event.
type JSON struct {
	lines   *json.Encoder
	text    *Text
	early   []event.Event
	started bool
}

// NewJSON returns a renderer that writes the events to lines. It also writes to progress
// why a turn was cut short, since a script may keep only the answer.
func NewJSON(lines, progress io.Writer) *JSON {
	return &JSON{lines: json.NewEncoder(lines), text: NewText(io.Discard, progress)}
}

// Emit renders one event. It is not safe for concurrent use.
func (j *JSON) Emit(e event.Event) {
	if j.started = j.started || e.Type != event.Notice; !j.started {
		j.early = append(j.early, e)
		return
	}
	for _, e := range append([]event.Event{e}, j.early...) {
		_ = j.lines.Encode(e) // a reader that has gone away does not stop the turn
		if e.Type == event.Notice && e.Parent == "" && (e.Kind == "error" || e.Kind == "limit") {
			j.text.Emit(e)
		}
	}
	j.early = nil
}

// Close prints the notices that are still held back because no session began. They may
// explain why.
func (j *JSON) Close() {
	for _, e := range j.early {
		j.text.Emit(e)
	}
}

// Text writes the answer, and nothing else, to one writer and progress to another.
type Text struct {
	answer, progress io.Writer
	// pending is the model's text so far. It is narration if a call follows, and otherwise
	// the answer.
	pending strings.Builder
	// lastCall is the id of the call announced last, whose result needs no name.
	lastCall string
	// stages are those of the forge call under way.
	stages []string
}

// NewText returns a renderer whose Emit takes the events.
func NewText(answer, progress io.Writer) *Text { return &Text{answer: answer, progress: progress} }

// Emit renders one event. It is not safe for concurrent use.
func (t *Text) Emit(e event.Event) {
	if e.Parent != "" {
		t.nested(e)
		return
	}
	switch e.Type {
	case event.Text:
		t.pending.WriteString(e.Text)
	case event.Discard:
		t.pending.Reset()
	case event.ToolCall:
		t.flushNarration()
		t.printf("→ %s", strings.TrimSpace(e.Name+" "+brief(e.Subject, 160)))
		t.lastCall = e.ID
	case event.Progress:
		if e.Kind == "stage" {
			t.stages = append(t.stages, e.Name+" "+duration(e.Millis))
		}
	case event.ToolResult:
		t.result(e)
	case event.Plan:
		t.plan(e.Plan)
	case event.Notice:
		t.printf("%s: %s", e.Kind, e.Text)
	case event.File:
		t.printf("file: %s", e.Path)
	case event.Done:
		t.pending.Reset()
		if text := strings.TrimRight(termtext.Clean(e.Text), "\n"); text != "" {
			fmt.Fprintln(t.answer, text)
		}
	}
}

// nested shows the notices and failures inside a delegate or a plugin, and nothing else.
func (t *Text) nested(e event.Event) {
	switch {
	case e.Type == event.Notice:
		t.printf("  %s: %s", e.Kind, e.Text)
	case e.Type == event.ToolResult && e.IsError:
		t.printf("  ✗ %s: %s", e.Name, brief(e.Content, 400))
	}
}

func (t *Text) flushNarration() {
	if text := strings.TrimSpace(t.pending.String()); text != "" {
		t.printf("%s", text)
	}
	t.pending.Reset()
}

func (t *Text) result(e event.Event) {
	if len(t.stages) > 0 {
		t.printf("  %s", strings.Join(t.stages, " · "))
		t.stages = nil
	}
	label := ""
	if e.ID != t.lastCall {
		label = e.Name + ": "
	}
	if t.lastCall = ""; e.IsError {
		// Long enough for a refusal to name the flag or rule that would allow the call.
		first, _, _ := strings.Cut(strings.TrimSpace(e.Content), "\n\n")
		t.printf("  ✗ %s%s", label, brief(first, 600))
	} else {
		t.printf("  ✓ %s%s (%s)", label, brief(e.Content, 100), duration(e.Millis))
	}
}

func (t *Text) plan(steps []event.Step) {
	marks := map[string]string{"done": "x", "active": ">"}
	for _, s := range steps {
		t.printf("  [%s] %s", cmp.Or(marks[s.Status], " "), brief(s.Text, 100))
	}
}

func (t *Text) printf(format string, args ...any) {
	fmt.Fprintln(t.progress, termtext.Clean(fmt.Sprintf(format, args...)))
}

// brief puts the start of text on one line of at most size bytes.
func brief(text string, size int) string {
	cut := text[:min(len(text), 4*size)]
	line := strings.Join(strings.Fields(termtext.Clean(cut)), " ")
	if len(line) <= size && len(cut) == len(text) {
		return line
	}
	return strings.ToValidUTF8(line[:min(len(line), size)], "") + "…"
}

func duration(millis float64) string {
	d := time.Duration(millis * float64(time.Millisecond))
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1fms", millis)
	}
	return d.Round(time.Millisecond).String()
}
