package inline

import (
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/editor"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

// model is the state of the screen. Only Bubble Tea's loop touches it.
type model struct {
	opts   Options
	output *output
	inputs chan<- screen.Input
	// ready is closed once the size and the background are known, since
	// what is printed cannot be redrawn.
	ready   chan struct{}
	unknown terminalFacts
	// inEditor is set while the user's own editor has the terminal. Any goroutine may read
	// it.
	inEditor atomic.Bool

	width, height  int
	profile        colorprofile.Profile
	darkBackground bool
	theme          *theme.Theme

	transcript *transcript.Transcript
	status     screen.Status
	editor     editor.Editor
	history    editor.History
	completion completion
	keyboard   keyboard
	modal      *modal

	hint      string // replaces the status line until the next key
	view      tea.View
	skipView  bool // View returns the last view again
	prints    int  // how often rows were printed above the live area
	spinning  bool
	suspended bool      // the terminal is being handed over, and the live area is blank
	commands  []tea.Cmd // to return from this Update
}

type (
	changesMsg []func(*model)
	printMsg   struct{}
)

// terminalFacts is a set of things that the terminal has yet to report.
type terminalFacts int

const (
	unknownSize terminalFacts = 1 << iota
	unknownBackground
)

func newModel(opts Options, inputs chan<- screen.Input) *model {
	m := &model{
		opts: opts, output: &output{File: opts.Out}, inputs: inputs, ready: make(chan struct{}), darkBackground: true,
		unknown:    unknownSize | unknownBackground,
		transcript: &transcript.Transcript{Now: time.Now},
	}
	if opts.Segments == nil {
		m.opts.Segments = screen.Segments()
	}
	m.setTheme(opts.Theme)
	return m
}

// Init implements [tea.Model].
func (m *model) Init() tea.Cmd {
	if m.opts.Theme != "auto" {
		m.markKnown(unknownBackground)
	}
	m.after(limits.ThemeWait, func(m *model) { m.markKnown(unknownBackground) })
	m.run(tea.RequestBackgroundColor, func() tea.Msg {
		older := m.opts.History()
		return changesMsg{func(m *model) { m.history.Load(older) }}
	})
	return m.takeCommands()
}

// Update implements [tea.Model].
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.skipView = false
	switch msg := msg.(type) {
	case changesMsg:
		for _, change := range msg {
			change(m)
		}
	case tea.KeyPressMsg:
		m.receive(msg)
	case tea.PasteMsg:
		m.receivePaste(msg.Content)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.transcript.Width, m.editor.Width = m.width, m.width-promptCells
		m.markKnown(unknownSize)
	case tea.ResumeMsg:
		m.suspended = false
	case tea.BackgroundColorMsg:
		m.darkBackground = msg.IsDark()
		m.setTheme(m.opts.Theme)
		m.markKnown(unknownBackground)
	case tea.ModeReportMsg:
		// The caret must be measured as the renderer measures the text.
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			m.editor.Method = ansi.GraphemeWidth
		}
	}
	if m.transcript.Ready() {
		m.run(printRows)
	}
	m.spin()
	return m, m.takeCommands()
}

func printRows() tea.Msg { return printMsg{} }

// printInOrder turns a printMsg into Bubble Tea's own message for printing above
// the live area. Commands finish in any order, so the rows are taken only here,
// inside the loop.
func (m *model) printInOrder(_ tea.Model, msg tea.Msg) tea.Msg {
	if _, ok := msg.(printMsg); !ok {
		return msg
	}
	if !m.transcript.Ready() {
		return nil
	}
	// Printed text bypasses the renderer, which would adapt its colours. The
	// reset keeps a lone blank row from being taken for nothing to print.
	var text strings.Builder
	w := colorprofile.Writer{Forward: &text, Profile: m.profile}
	_, _ = w.WriteString(strings.Join(m.transcript.Take(), "\n")) // a Builder cannot fail
	m.prints++
	return tea.Println(text.String() + ansi.ResetStyle)()
}

func (m *model) markKnown(fact terminalFacts) {
	if m.unknown == fact {
		close(m.ready)
	}
	m.unknown &^= fact
}

func (m *model) setTheme(name string) {
	m.opts.Theme = name
	m.theme = theme.New(name == "dark" || name != "light" && m.darkBackground)
	m.transcript.Theme = m.theme
}

func (m *model) updateStatus(change func(*screen.Status)) {
	before := m.status
	change(&m.status)
	if before.Activity != "" && m.status.Activity == "" && time.Since(before.Since) >= m.opts.NotifyAfter {
		m.notify("Finished")
	}
}

// notify rings the bell or shows a desktop notification, if the user has pressed no key
// for a while.
func (m *model) notify(what string) {
	switch {
	case m.opts.Notify == "off" || time.Since(m.keyboard.lastKey) < m.opts.NotifyAfter:
	case m.opts.Notify == "desktop":
		m.run(tea.Notify("mentask", what))
	default:
		m.run(tea.Raw("\a"))
	}
}

// spin schedules the spinner's next frame, only while a spinner is shown.
func (m *model) spin() {
	if m.status.Activity != "" && !m.spinning && (!m.modal.isOpen() || len(m.transcript.Live()) > 0) {
		m.spinning = true
		m.after(limits.SpinnerFrame, func(m *model) { m.spinning = false })
	}
}

func (m *model) quit() {
	m.suspended = true
	m.run(tea.Sequence(printRows, tea.Quit))
}

func (m *model) send(kind screen.InputKind, text string) {
	select {
	case m.inputs <- screen.Input{Kind: kind, Text: text}:
	default:
		m.editor.Insert(text)
		m.hint = "Too much is waiting already."
	}
}

func (m *model) run(commands ...tea.Cmd) { m.commands = append(m.commands, commands...) }

func (m *model) after(d time.Duration, change func(*model)) {
	m.run(tea.Tick(d, func(time.Time) tea.Msg { return changesMsg{change} }))
}

func (m *model) takeCommands() tea.Cmd {
	batch := tea.Batch(m.commands...)
	m.commands = nil
	return batch
}
