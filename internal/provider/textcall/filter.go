package textcall

import (
	"strings"

	"github.com/mentask-go/mentask/llm"
)

const thinkOpen, thinkClose = "<think>", "</think>"

// SplitThinking separates a reply from the <think> element that opens it, which a
// server with no parser for the model leaves in the text.
func SplitThinking(text string) (reasoning, rest string) {
	inside, ok := strings.CutPrefix(strings.TrimLeft(text, " \n"), thinkOpen)
	if !ok {
		return "", text
	}
	reasoning, rest, _ = strings.Cut(inside, thinkClose)
	return reasoning, strings.TrimLeft(rest, " \n")
}

// Filter passes streamed text on, but turns an opening <think> element into
// reasoning, and holds back everything from the first markup of a call.
type Filter struct {
	Emit  func(llm.Delta)
	Tools []llm.ToolSpec

	state   state
	pending string
	shown   int
	last    byte
}

type state int

const (
	opening state = iota
	thinking
	afterThinking
	talking
	holding
)

// Write takes the next fragment of text.
func (f *Filter) Write(text string) {
	if f.state == holding {
		return
	}
	f.pending += text
	if f.state == opening {
		trimmed := strings.TrimLeft(f.pending, " \n")
		if inside, ok := strings.CutPrefix(trimmed, thinkOpen); ok {
			f.state, f.pending = thinking, inside
		} else if !strings.HasPrefix(thinkOpen, trimmed) {
			f.state = talking
		}
	}
	if f.state == thinking {
		f.think()
	}
	if f.state == afterThinking {
		if f.pending = strings.TrimLeft(f.pending, " \n"); f.pending != "" {
			f.state = talking
		}
	}
	if f.state == talking {
		f.talk()
	}
}

func (f *Filter) think() {
	reasoning, rest, closed := strings.Cut(f.pending, thinkClose)
	if closed {
		f.state = afterThinking
	} else if i := strings.LastIndexByte(reasoning, '<'); i >= 0 && strings.HasPrefix(thinkClose, reasoning[i:]) {
		reasoning, rest = reasoning[:i], reasoning[i:]
	}
	if f.pending = rest; reasoning != "" {
		f.Emit(llm.Delta{Reasoning: reasoning})
	}
}

func (f *Filter) talk() {
	n := 0
	for ; n < len(f.pending); n++ {
		whole, partial := f.markupAt(f.pending[n:])
		if whole {
			f.state = holding
		}
		if whole || partial {
			break
		}
		f.last = f.pending[n]
	}
	if n > 0 {
		f.Emit(llm.Delta{Text: f.pending[:n]})
		f.pending, f.shown = f.pending[n:], f.shown+n
	}
}

// markupAt reports whether text starts with a call's markup, or may yet do so.
func (f *Filter) markupAt(text string) (whole, partial bool) {
	if c := text[0]; c != '<' && c != '[' && c != '{' || f.last == '`' {
		return false, false
	}
	try := func(text, markup string) {
		whole, partial = whole || strings.HasPrefix(text, markup), partial || strings.HasPrefix(markup, text)
	}
	for _, t := range tags() {
		try(text, t.open)
	}
	// Plain JSON counts only with a tool's name, or any package.json would stop the stream.
	const jsonOpen = `{"name":`
	if name, ok := strings.CutPrefix(text, jsonOpen); ok {
		for _, t := range f.Tools {
			try(strings.TrimPrefix(name, " "), `"`+t.Name+`"`)
		}
	} else {
		try(text, jsonOpen)
	}
	return whole, partial
}

// Finish releases what was held back but turned out to be prose, given the
// reply's final text.
func (f *Filter) Finish(text string) {
	if len(text) > f.shown {
		f.Emit(llm.Delta{Text: text[f.shown:]})
	}
}
