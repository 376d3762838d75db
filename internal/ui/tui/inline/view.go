package inline

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/editor"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

// promptCells is the width of what stands before each row of the editor.
const promptCells = 2

// frame is some rows, with the caret if it is among them.
type frame struct {
	rows  []string
	caret *tea.Position
}

func (f *frame) add(rows ...string) { f.rows = append(f.rows, rows...) }

func (f *frame) join(below frame) {
	if below.caret != nil {
		f.caret = &tea.Position{X: below.caret.X, Y: below.caret.Y + len(f.rows)}
	}
	f.add(below.rows...)
}

// View implements [tea.Model].
func (m *model) View() tea.View {
	if !m.skipView || m.suspended {
		m.view = m.layout()
	}
	return m.view
}

// layout draws the live area. It has no borders or rules: a row that spans the screen
// wraps when the window narrows, and its remains would stay on screen.
func (m *model) layout() tea.View {
	if m.suspended || m.width == 0 {
		m.output.hide.Store(false)
		return tea.NewView("")
	}
	bottom := m.controls()
	f := frame{rows: theme.Last(m.transcript.Live(), m.height-1-len(bottom.rows))}
	f.join(bottom)
	if m.output.hide.Store(m.hidesCursor()); m.hidesCursor() {
		f.caret = &tea.Position{}
	}

	over := max(len(f.rows)-m.height, 0)
	rows := f.rows[over:]
	for i, row := range rows {
		rows[i] = theme.Fit(row, m.width)
	}
	view := tea.NewView(strings.Join(rows, "\n"))
	// Bubble Tea leaves the cursor on the first row after it prints, until the view
	// changes. So each print changes the view, invisibly.
	view.Content += strings.Repeat(ansi.ResetStyle, m.prints%2)
	// With this, a terminal also reports a key by its position, so that ctrl+w works on
	// any keyboard layout.
	view.KeyboardEnhancements.ReportAlternateKeys = true
	if f.caret != nil {
		view.Cursor = tea.NewCursor(f.caret.X, max(f.caret.Y-over, 0))
	}
	return view
}

// hidesCursor reports whether the cursor is not needed: the user is only watching, or
// has a question to answer with one key.
func (m *model) hidesCursor() bool {
	if m.modal.isOpen() {
		_, ok := m.modal.dialog.(*question)
		return ok
	}
	return m.status.Activity != "" && m.editor.Text() == ""
}

// controls is everything below the conversation.
func (m *model) controls() frame {
	f := frame{rows: []string{""}}
	if m.modal.isOpen() {
		f.join(m.modal.view(m, m.height-3))
		return f
	}
	if activity := m.activityRows(); len(activity) > 0 {
		f.add(append(activity, "")...)
	}
	room := m.height - len(f.rows) - 3
	f.join(m.editorFrame(&m.editor, m.placeholder(), room))
	switch {
	case m.completion.isOpen():
		f.add(m.completion.rows(m.theme, m.width, max(min(limits.MenuRows+1, m.height-len(f.rows)-1), 1))...)
	case m.hint != "":
		f.add("", "  "+m.theme.Warn.Render(m.hint))
	default:
		f.add("", "  "+statusLine(m.theme, m.status, m.opts.Segments, m.width-3))
	}
	return f
}

func (m *model) activityRows() []string {
	var rows []string
	switch {
	case m.modal != nil && m.editor.Text() != "":
		rows = []string{m.theme.Warn.Render("? A question waits until you stop typing")}
	case m.status.Activity != "":
		took := transcript.Elapsed(time.Since(m.status.Since).Truncate(time.Second))
		rows = []string{m.transcript.Spinner() + " " + m.theme.Accent.Render(m.status.Activity) +
			m.theme.Dim.Render(" · "+took+" · esc interrupts")}
	}
	for _, text := range theme.Last(m.status.Waiting, limits.TailLines) {
		rows = append(rows, m.theme.Dim.Render("  ↳ "+termtext.Line(text[:min(len(text), 4*m.width)])))
	}
	return rows
}

func (m *model) placeholder() string {
	switch m.status.Activity {
	case "":
		return "ask, or / commands · @ files · ! shell"
	case screen.Working:
		return "enter steers · tab queues"
	}
	return "enter queues"
}

func (m *model) editorFrame(e *editor.Editor, placeholder string, height int) frame {
	v := e.View(max(min(height-1, limits.EditorRows), 1))
	if e.Text() == "" {
		v.Rows[0] = theme.Paint(m.theme.DimItalic, placeholder)
		if m.hidesCursor() {
			v.Rows[0] = m.theme.DimItalic.Reverse(true).Render(placeholder[:1]) + m.theme.DimItalic.Render(placeholder[1:])
		}
	}
	f := frame{caret: &tea.Position{X: promptCells + v.X, Y: v.Y}}
	lead := m.theme.Title.Render("❯") + " "
	for _, row := range v.Rows {
		f.add(lead + row)
		lead = "  "
	}
	if v.Cut && e == &m.editor {
		size := transcript.Count(strings.Count(e.Text(), "\n")+1, "line")
		f.add(m.theme.Dim.Render(fmt.Sprintf("  %s · ctrl+g opens your editor", size)))
	}
	return f
}
