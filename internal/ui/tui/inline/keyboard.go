package inline

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// keyboard tells pressed keys from pasted ones, for terminals that send a paste as keys.
// Enter, Tab and a letter that would answer a question are held for a moment: if more
// text follows at once, they were part of a paste.
type keyboard struct {
	lastKey time.Time
	held    *tea.KeyPressMsg
	// pasting is set from a held key that proved to be text until the keys pause.
	pasting bool
	// afterCR is set after a pasted Enter, so that CRLF makes one newline.
	afterCR bool
	// inBurst is set while keys arrive with no pause between them.
	inBurst bool
	// count tells a timer whether a key has come since it was set.
	count int
}

func (m *model) receive(key tea.KeyPressMsg) {
	k := &m.keyboard
	k.count++
	// A layout for each key of a long paste would take seconds, so the view is redrawn
	// only when the timer of awaitPause fires.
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
		m.releaseHeld()
		m.press(key)
	}
	k.lastKey = time.Now()
}

func (m *model) receivePaste(text string) {
	m.keyboard.count++
	m.releaseHeld()
	m.paste(termtext.Clean(text))
	m.keyboard.lastKey = time.Now()
}

// awaitPause ends the burst once no key has come for the given number of half gaps. The
// gap is waited in two halves, so that after the machine has stalled through one, a key
// that is waiting is still read before the burst ends.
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
			m.releaseHeld()
		}
	})
}

// releaseHeld treats the held key, if there is one, as pressed.
func (m *model) releaseHeld() {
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
