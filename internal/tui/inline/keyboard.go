package inline

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/termtext"
)

// keyboard tells pressed keys from pasted ones, for terminals that send a paste
// as keys. A key that would act is held for a moment: if more text follows at
// once, it was text too.
type keyboard struct {
	lastKey time.Time
	held    *tea.KeyPressMsg
	// pasting is set from a held key that proved to be text until the keys pause.
	pasting bool
	afterCR bool
	// count tells a timer whether a key has come since it was set.
	count int
}

func (m *model) receive(key tea.KeyPressMsg) {
	k := &m.keyboard
	k.count++
	text := textOf(key)
	if k.held != nil && text != "" {
		k.pasting = true
		m.pasteKey(*k.held)
		k.held = nil
	}
	switch {
	case k.pasting && text != "":
		m.pasteKey(key)
		m.whenKeysPause()
	case text != "" && (key.Text == "" || m.modal.answeredBy(text)):
		k.held = &key
		m.whenKeysPause()
	default:
		m.release()
		m.press(key)
	}
	k.lastKey = time.Now()
}

func (m *model) receivePaste(text string) {
	m.keyboard.count++
	m.release()
	m.paste(termtext.Clean(text))
	m.keyboard.lastKey = time.Now()
}

// whenKeysPause releases the held key unless another comes. It waits in two
// halves, so that a machine that stalls through one still reads the next key first.
func (m *model) whenKeysPause() {
	count := m.keyboard.count
	m.after(limits.BurstGap/2, func(m *model) {
		if m.keyboard.count != count {
			return
		}
		m.after(limits.BurstGap/2, func(m *model) {
			if m.keyboard.count == count {
				m.release()
			}
		})
	})
}

func (m *model) release() {
	held := m.keyboard.held
	m.keyboard.held, m.keyboard.pasting, m.keyboard.afterCR = nil, false, false
	if held != nil {
		m.press(*held)
	}
}

func (m *model) pasteKey(key tea.KeyPressMsg) {
	name := key.String()
	if name != "ctrl+j" || !m.keyboard.afterCR {
		m.paste(textOf(key))
	}
	m.keyboard.afterCR = name == "enter"
}

// textOf returns what a key stands for inside a paste, if it can be in one.
func textOf(key tea.KeyPressMsg) string {
	switch key.String() {
	case "enter", "ctrl+j":
		return "\n"
	case "tab":
		return "\t"
	}
	return termtext.Clean(key.Text)
}
