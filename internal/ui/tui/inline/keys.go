package inline

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

const quitHint = "Press ctrl+c again to leave."

// press acts on a key that the user really pressed.
func (m *model) press(key tea.KeyPressMsg) {
	name, hint := key.String(), m.hint
	m.hint = ""
	switch {
	case name == "ctrl+z":
		m.suspended = true
		m.run(tea.Suspend)
	case name == "ctrl+l":
		m.run(tea.Sequence(tea.Raw(ansi.CursorHomePosition+ansi.EraseEntireScreen), tea.ClearScreen))
	case name == "ctrl+o":
		if c := m.transcript.Latest(); c != nil {
			m.transcript.Expand(c)
		}
	case m.modalKey(key), m.completionKey(name):
	case name == "ctrl+c" && hint == quitHint, name == "ctrl+d" && m.editor.Text() == "":
		m.send(screen.Quit, "")
	default:
		m.promptKey(key)
	}
}

func (m *model) promptKey(key tea.KeyPressMsg) {
	busy := m.status.Activity != ""
	switch name := key.String(); name {
	case "enter":
		m.submit(screen.Submit)
	case "tab":
		if busy {
			m.submit(screen.Queue)
		} else {
			m.complete()
		}
	case "shift+enter", "alt+enter", "ctrl+enter", "ctrl+j":
		m.paste("\n")
	case "shift+tab":
		m.send(screen.NextMode, "")
	case "esc", "alt+esc":
		m.send(screen.Interrupt, "")
	case "ctrl+c":
		m.cancel(busy)
	case "ctrl+b":
		if busy && m.editor.Text() == "" {
			m.send(screen.Background, "")
		} else {
			m.edit(key) // it moves the cursor
		}
	case "ctrl+r":
		m.searchHistory()
	case "ctrl+g":
		m.editDraft()
	default:
		m.edit(key)
	}
}

// cancel handles ctrl+c: it clears the draft, or else interrupts the work, or else
// offers to leave.
func (m *model) cancel(busy bool) {
	switch {
	case m.editor.Text() != "":
		m.editor.Clear()
		m.completion.close()
		m.hint = "Cleared. Ctrl+y brings it back."
	case busy:
		m.send(screen.Interrupt, "")
	default:
		m.hint = quitHint
	}
}

func (m *model) edit(key tea.KeyPressMsg) {
	name, before := key.String(), m.editor.Text()
	switch {
	case key.Text != "":
		m.editor.Insert(textOf(key))
	case m.editor.Key(name):
	case direction(name) != 0:
		if text, ok := m.history.Step(-direction(name), before); ok {
			m.editor.Set(text)
		}
		return
	}
	if m.editor.Text() != before {
		m.complete()
	} else {
		m.completion.close()
	}
}

// direction is -1 for a key that means up, 1 for down, and otherwise 0.
func direction(key string) int {
	switch key {
	case "up", "ctrl+p":
		return -1
	case "down", "ctrl+n":
		return 1
	}
	return 0
}

// paste inserts text, which is never taken for keys.
func (m *model) paste(text string) {
	m.hint = ""
	if !m.modalPaste(text) {
		m.editor.Insert(text)
		m.completion.close()
	}
}

func (m *model) submit(kind screen.InputKind) {
	if word, ok := strings.CutSuffix(m.editor.Word(), `\`); ok {
		m.editor.ReplaceWord(word + "\n")
		return
	}
	text := strings.TrimRight(strings.TrimLeft(m.editor.Text(), "\n"), " \t\n")
	m.editor.Set("")
	m.completion = completion{}
	if text != "" {
		m.history.Add(text)
		m.send(kind, text)
	}
}

func (m *model) searchHistory() {
	prompts := m.history.Recent()
	menu := screen.Menu{Title: "Search earlier prompts"}
	for _, prompt := range prompts {
		menu.Items = append(menu.Items, screen.Item{Name: prompt})
	}
	if m.modal == nil {
		m.open(&modal{dialog: newPicker(menu), answer: func(a answer) {
			if !a.dismissed {
				m.editor.Clear()
				m.editor.Set(prompts[a.index])
			}
		}})
	}
}
