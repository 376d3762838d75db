package inline

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/trust"
)

func change(f func(*model)) tea.Msg { return changesMsg{f} }

func opens(d func() dialog) tea.Msg {
	return change(func(m *model) { m.open(&modal{dialog: d(), answer: func(answer) {}}) })
}

// The live area must fit the window whatever is in it, or it would scroll.
func TestViewFitsAnyWindow(t *testing.T) {
	long := strings.Repeat("wide 春の川 ", 40)
	items := []screen.Item{{Name: "/a", About: long}, {Name: "/" + long}, {Name: "/\x1b[2J"}}
	messages := []tea.Msg{
		tea.PasteMsg{Content: long + "\n\n\t"}, change((*model).releaseHeld),
		change(func(m *model) {
			m.status = screen.Status{Model: long, Activity: "Working", Since: time.Now(), Waiting: []string{long}}
		}),
		change(func(m *model) { m.transcript.Event(event.Event{Type: event.Text, Text: long}) }),
		change(func(m *model) { m.transcript.Event(event.Event{Type: event.ToolCall, Name: "forge_plugin"}) }),
		opens(func() dialog { return newPicker(screen.Menu{Title: long, Items: items}) }),
		opens(func() dialog { return newPicker(screen.Menu{}) }),
		opens(func() dialog { return newField(screen.Field{Title: "key", Secret: true}) }),
		opens(func() dialog { return &question{title: long, choices: screen.YesOrNo(), rest: []string{"x"}} }),
	}
	for _, r := range "/@v\\ " {
		messages = append(messages, tea.KeyPressMsg{Code: r, Text: string(r)})
	}
	for _, code := range []rune{tea.KeyEnter, tea.KeyTab, tea.KeyEscape, tea.KeyUp, tea.KeyDown, tea.KeyBackspace} {
		messages = append(messages, tea.KeyPressMsg{Code: code})
	}
	for _, r := range "cro" {
		messages = append(messages, tea.KeyPressMsg{Code: r, Mod: tea.ModCtrl})
	}
	rapid.Check(t, func(t *rapid.T) {
		m := newModel(Options{Commands: func() []screen.Item { return items }}, make(chan screen.Input, 1))
		size := tea.WindowSizeMsg{Width: rapid.IntRange(1, 90).Draw(t, "width"), Height: rapid.IntRange(1, 30).Draw(t, "height")}
		m.Update(size)
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(messages)-1), 1, 15).Draw(t, "messages") {
			m.Update(messages[i])
			view := m.layout()
			rows := strings.Split(view.Content, "\n")
			if len(rows) > size.Height || view.Cursor.Y >= len(rows) || strings.Contains(view.Content, "\x1b[2J") {
				t.Fatalf("%d rows, with the cursor at %d: %q", len(rows), view.Cursor.Y, view.Content)
			}
			for _, row := range rows {
				if ansi.StringWidth(row) > size.Width {
					t.Fatalf("too wide: %q", row)
				}
			}
		}
	})
}

func TestStatusLineGivesWay(t *testing.T) {
	s := screen.Status{
		Model: "deepseek:deepseek-flash", Mode: trust.Auto, Level: "L2", Used: 12, Window: 100,
		Cost: new(0.004), Branch: "main", PlanDone: 1, PlanSteps: 3,
	}
	for width, want := range map[int]string{
		80: "deepseek:deepseek-flash · auto · L2 · 12% context · $0.0040 · main · plan 1/3",
		60: "deepseek-flash · auto · L2 · 12% · $0.0040 · main · plan 1/3",
		37: "deepseek-flash · auto · L2 · 12%",
	} {
		if got := ansi.Strip(statusLine(theme.New(true), s, screen.Segments(), width)); got != want {
			t.Errorf("at %d: %q, want %q", width, got, want)
		}
	}
}
