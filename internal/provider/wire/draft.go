package wire

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mentask-go/mentask/llm"
)

// Finish is how a stream ended.
type Finish int

// The ways to end.
const (
	// Unfinished means that the service never said that it was done.
	Unfinished Finish = iota
	Complete
	// CutOff means that the output limit ended the reply.
	CutOff
)

// Draft is a reply while it arrives.
type Draft struct {
	// Emit is told of all progress; the Delta is empty when a call starts.
	Emit func(llm.Delta)
	// Alive is called whenever bytes arrive, keep-alives included.
	Alive func()

	Text, Reasoning strings.Builder
	Calls           []*Call
	// Layout is the order of the reply's blocks. It is set only if later requests must
	// repeat more of the reply than its text and calls.
	Layout []Part
	Finish Finish

	Usage llm.Usage
	// CacheWrites is the part of Usage.Input that was written to a cache.
	CacheWrites int
}

// Call is a tool call as the service sent it, unchecked.
type Call struct {
	ID, Name  string
	Arguments []byte
	// Problem is set where the adapter already knows that the call must not run.
	Problem string
}

// Started reports whether any of the reply has arrived.
func (d *Draft) Started() bool { return d.Text.Len()+d.Reasoning.Len()+len(d.Calls) > 0 }

// FinishWithBadCall finishes a reply whose call the service withheld. It adds a
// placeholder call that does not run, and only tells the model of the problem.
func (d *Draft) FinishWithBadCall(why string) {
	d.Finish = Complete
	d.StartCall("", "unknown").Problem = "Nothing ran: the call was malformed, or its tool is not declared (" + why +
		"). Make it again with a declared tool and valid arguments; use call_tool for any other."
	if len(d.Layout) > 0 {
		d.Layout = append(d.Layout, Part{Kind: CallPart})
	}
}

// AddText adds to the reply's text.
func (d *Draft) AddText(text string) {
	if text != "" {
		d.Text.WriteString(text)
		d.Emit(llm.Delta{Text: text})
	}
}

// AddReasoning adds to the reply's reasoning.
func (d *Draft) AddReasoning(text string) {
	if text != "" {
		d.Reasoning.WriteString(text)
		d.Emit(llm.Delta{Reasoning: text})
	}
}

// StartCall starts a call.
func (d *Draft) StartCall(id, name string) *Call {
	call := &Call{ID: id, Name: name}
	d.Calls = append(d.Calls, call)
	d.Emit(llm.Delta{})
	return call
}

// AddArguments adds to a call's arguments.
func (d *Draft) AddArguments(call *Call, arguments string) {
	call.Arguments = append(call.Arguments, arguments...)
	d.Emit(llm.Delta{Arguments: arguments})
}

// Kind is what a [Part] stands for.
type Kind string

// The kinds of part.
const (
	TextPart Kind = "text"
	CallPart Kind = "call"
	// OpaquePart is signed or encrypted reasoning, which is held in Data.
	OpaquePart Kind = "opaque"
)

// Part is one block of a reply. A list of them is stored as llm.Message.Replay.
// It records order and signatures only; text and calls are taken from the
// message, so they are stored once and can be scrubbed or repaired there.
type Part struct {
	Kind Kind `json:"kind"`
	// Len is how many bytes of the message's text a TextPart covers.
	Len int `json:"len,omitempty"`
	// Data is whatever else the service wants back with this part.
	Data json.RawMessage `json:"data,omitempty"`

	// Text and Call are filled in by [Endpoint.Parts].
	Text string   `json:"-"`
	Call llm.Call `json:"-"`
}

// Parts splits an assistant message into the blocks to send. What another model
// wrote has no opaque parts and no Data.
func (e Endpoint) Parts(m llm.Message) []Part {
	var parts []Part
	if m.Model != e.ID || len(m.Replay) == 0 || json.Unmarshal(m.Replay, &parts) != nil {
		return plainParts(m)
	}
	if m.Content() != "" && !slices.ContainsFunc(parts, func(p Part) bool { return p.Kind != OpaquePart }) {
		parts = append(parts, Part{Kind: TextPart}) // for the note on a reply that was all reasoning
	}
	if !fill(parts, m) {
		return plainParts(m)
	}
	return parts
}

func plainParts(m llm.Message) []Part {
	parts := make([]Part, 0, 1+len(m.Calls))
	if text := m.Content(); text != "" {
		parts = append(parts, Part{Kind: TextPart, Text: text})
	}
	for _, call := range m.Calls {
		parts = append(parts, Part{Kind: CallPart, Call: call})
	}
	return parts
}

// fill distributes a message's text and calls over parts, and reports whether they fit.
// The last text part takes all that is left, since scrubbing may have changed the
// length.
func fill(parts []Part, m llm.Message) bool {
	text, calls := m.Content(), m.Calls
	for i := range parts {
		switch p := &parts[i]; p.Kind {
		case TextPart:
			n := len(text)
			if slices.ContainsFunc(parts[i+1:], func(p Part) bool { return p.Kind == TextPart }) {
				n = min(max(p.Len, 0), n)
			}
			for n < len(text) && !utf8.RuneStart(text[n]) {
				n++
			}
			p.Text, text = text[:n], text[n:]
		case CallPart:
			if len(calls) == 0 {
				return false
			}
			p.Call, calls = calls[0], calls[1:]
		}
	}
	return text == "" && len(calls) == 0
}
