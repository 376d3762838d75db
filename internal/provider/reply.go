package provider

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/textcall"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

// message turns a finished draft into a message that any service accepts as history.
func (c *client) message(draft *wire.Draft, req llm.Request) (m llm.Message, err error) {
	m = llm.Message{Role: llm.Assistant, Model: c.ID, Text: draft.Text.String(), Reasoning: draft.Reasoning.String()}
	if c.selfHosted {
		recoverFromText(&m, draft, req)
	}
	for i, raw := range draft.Calls {
		call := checkCall(raw, draft.Finish == wire.CutOff && i == len(draft.Calls)-1)
		if call.ID == "" || hasCall(m, call.ID) || slices.ContainsFunc(req.Messages, func(m llm.Message) bool { return hasCall(m, call.ID) }) {
			call.ID = rand.Text()[:9] // Mistral's templates take nine letters and digits, no more
		}
		m.Calls = append(m.Calls, call)
	}
	if len(draft.Layout) > 0 {
		m.Replay, err = textfile.EncodeJSON(draft.Layout)
	}
	return m, err
}

func hasCall(m llm.Message, id string) bool {
	return slices.ContainsFunc(m.Calls, func(c llm.Call) bool { return c.ID == id })
}

// recoverFromText finds the reasoning and the calls that a server left in the text.
func recoverFromText(m *llm.Message, draft *wire.Draft, req llm.Request) {
	reasoning, text := textcall.SplitThinking(m.Text)
	m.Reasoning, m.Text = m.Reasoning+reasoning, text
	if len(draft.Calls) > 0 {
		return
	}
	var calls []llm.Call
	m.Text, calls = textcall.Recover(text, req)
	for _, call := range calls {
		draft.Calls = append(draft.Calls, &wire.Call{Name: call.Name, Arguments: call.Arguments, Problem: call.Problem})
		if len(draft.Layout) > 0 {
			draft.Layout = append(draft.Layout, wire.Part{Kind: wire.CallPart})
		}
	}
	if len(calls) > 0 && draft.Finish == wire.CutOff {
		draft.Calls[len(calls)-1].Problem = cutOff // markup can look whole when it is not
	}
}

const cutOff = "Nothing ran: the output limit cut this call off. Make it again with less in it; write a large file in several parts."

// checkCall gives a Problem to a call that must not run. atLimit says that the
// output limit fell in or right after it.
func checkCall(raw *wire.Call, atLimit bool) llm.Call {
	call := llm.Call{ID: raw.ID, Name: cmp.Or(strings.TrimSpace(raw.Name), "unknown"), Arguments: json.RawMessage("{}"), Problem: raw.Problem}
	arguments := bytes.TrimSpace(raw.Arguments)
	var inner string
	if len(arguments) > 0 && arguments[0] == '"' && json.Unmarshal(arguments, &inner) == nil {
		arguments = bytes.TrimSpace([]byte(inner)) // encoded twice
	}
	empty := len(arguments) == 0 || string(arguments) == "null"
	// Compact is how arguments are stored, so a resumed request has the same bytes.
	var compact bytes.Buffer
	invalid := json.Compact(&compact, arguments)
	object := invalid == nil && arguments[0] == '{'
	switch {
	case call.Problem != "":
		if object && !atLimit {
			call.Arguments = compact.Bytes() // a small model needs to see the call to make it again
		}
	case strings.TrimSpace(raw.Name) == "":
		call.Problem = "Nothing ran: the call names no tool. Make it again."
	case object:
		call.Arguments = compact.Bytes()
	case atLimit:
		call.Problem = cutOff
	case !empty:
		why := "they are not an object"
		if invalid != nil {
			why = invalid.Error()
		}
		call.Problem = fmt.Sprintf("Nothing ran: the arguments are malformed (%s). They began: %.200s\n"+
			"Make the call again, with one valid JSON object as its arguments.", why, arguments)
	}
	return call
}
