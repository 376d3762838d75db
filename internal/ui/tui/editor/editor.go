// Package editor is the prompt's text editor. It moves by grapheme, measures in
// cells, and knows nothing of what a draft means.
package editor

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Editor holds a draft and a caret. The zero value is empty and ready to use.
type Editor struct {
	// Width is the number of cells in a row, and Method how the terminal counts them.
	Width  int
	Method ansi.Method

	text   string
	caret  int    // a byte offset, between graphemes
	killed string // what ctrl+y inserts
}

// Text returns the draft.
func (e *Editor) Text() string { return e.text }

// Set replaces the draft and puts the caret at its end.
func (e *Editor) Set(text string) { e.text, e.caret = text, len(text) }

// Insert adds text, which holds no control character but newline and tab, at the caret.
func (e *Editor) Insert(text string) {
	e.text = e.text[:e.caret] + text + e.text[e.caret:]
	e.caret += len(text)
}

// Word returns what has been typed since the last white space before the caret.
func (e *Editor) Word() string {
	return e.text[strings.LastIndexAny(e.text[:e.caret], " \t\n")+1 : e.caret]
}

// ReplaceWord puts text in the place of [Editor.Word].
func (e *Editor) ReplaceWord(text string) {
	e.remove(e.caret-len(e.Word()), e.caret)
	e.Insert(text)
}

// Key applies an editing key, by its Bubble Tea name, and reports whether it did.
// Up on the first row and down on the last are left to the caller.
func (e *Editor) Key(name string) bool {
	switch name {
	case "left", "ctrl+b":
		e.caret = e.prevGrapheme()
	case "right", "ctrl+f":
		e.caret = e.nextGrapheme()
	case "alt+left", "ctrl+left", "alt+b":
		e.caret = e.wordStart()
	case "alt+right", "ctrl+right", "alt+f":
		e.caret = e.wordEnd()
	case "home", "ctrl+a":
		e.caret = e.lineStart(e.caret)
	case "end", "ctrl+e":
		e.caret = e.lineEnd(e.caret)
	case "up", "ctrl+p":
		return e.moveRow(-1)
	case "down", "ctrl+n":
		return e.moveRow(1)
	case "backspace", "shift+backspace", "ctrl+h":
		e.remove(e.prevGrapheme(), e.caret)
	case "delete", "ctrl+d":
		e.remove(e.caret, e.nextGrapheme())
	case "ctrl+w", "alt+backspace", "ctrl+backspace":
		e.kill(e.wordStart(), e.caret)
	case "alt+d":
		e.kill(e.caret, e.wordEnd())
	case "ctrl+u":
		e.kill(min(e.lineStart(e.caret), e.prevGrapheme()), e.caret)
	case "ctrl+k":
		e.kill(e.caret, max(e.lineEnd(e.caret), e.nextGrapheme()))
	case "ctrl+y":
		e.Insert(e.killed)
	default:
		return false
	}
	return true
}

// Clear empties the draft. Ctrl+Y brings it back.
func (e *Editor) Clear() { e.kill(0, len(e.text)) }

func (e *Editor) remove(from, to int) {
	e.text, e.caret = e.text[:from]+e.text[to:], from
}

func (e *Editor) kill(from, to int) {
	if from < to {
		e.killed = e.text[from:to]
		e.remove(from, to)
	}
}

func (e *Editor) lineStart(at int) int { return strings.LastIndexByte(e.text[:at], '\n') + 1 }

func (e *Editor) lineEnd(at int) int {
	if i := strings.IndexByte(e.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(e.text)
}

// prevGrapheme returns where the grapheme before the caret starts. It scans from the
// start of the line, since graphemes can only be found reading forwards.
func (e *Editor) prevGrapheme() int {
	at := e.lineStart(e.caret)
	if at == e.caret {
		return max(at-1, 0)
	}
	for {
		next := at + len(firstGrapheme(e.text[at:]))
		if next >= e.caret {
			return at
		}
		at = next
	}
}

func (e *Editor) nextGrapheme() int { return e.caret + len(firstGrapheme(e.text[e.caret:])) }

func (e *Editor) wordStart() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.text[:e.caret], unicode.IsSpace), notSpace))
}

func (e *Editor) wordEnd() int {
	return len(e.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.caret:], unicode.IsSpace), notSpace))
}

func notSpace(r rune) bool { return !unicode.IsSpace(r) }

func firstGrapheme(s string) string {
	if s == "" {
		return ""
	}
	g, _ := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	return g
}
