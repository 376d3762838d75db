package inline

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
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
	inBurst bool
	// count tells a timer whether a key has come since it was set.
	count int
}

func (m *model) receive(key tea.KeyPressMsg) {
	k := &m.keyboard
	k.count++
	// A layout for each key of a long paste would take seconds. The timer draws.
	if m.skipView = k.inBurst; !k.inBurst {
		k.inBurst = true
		m.awaitPause(2)
	}
	text := textOf(key)
	if k.held != nil && text != "" {
		k.pasting = true
		m.pasteKey(*k.held)
		k.held = nil
	}
	switch {
	case k.pasting && text != "":
		m.pasteKey(key)
	case text != "" && (key.Text == "" || m.modal.answeredBy(text)):
		k.held = &key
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

// awaitPause ends the burst once no key has come for some half gaps. It takes two,
// so that a machine that stalls through one still reads the next key first.
func (m *model) awaitPause(halves int) {
	count := m.keyboard.count
	m.after(limits.BurstGap/2, func(m *model) {
		switch {
		case m.keyboard.count != count:
			m.awaitPause(2)
		case halves > 1:
			m.awaitPause(halves - 1)
		default:
			m.keyboard.inBurst = false
			m.release()
		}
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
