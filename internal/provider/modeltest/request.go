package modeltest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Request is what the agent sent.
type Request struct {
	Body     []byte          `json:"-"`
	Messages []Message       `json:"messages"`
	Tools    json.RawMessage `json:"tools"`
}

// Message is one message on the wire.
type Message struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"`
	CallID  string          `json:"tool_call_id"`
	Calls   []WireCall      `json:"tool_calls"`
}

// WireCall is a tool call on the wire.
type WireCall struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// Text is the content, or its JSON if it has several parts.
func (m Message) Text() string {
	text := string(m.Content)
	_ = json.Unmarshal(m.Content, &text) // not a string: keep the JSON
	return text
}

// New is the text of the messages after the model's last reply.
func (r Request) New() string {
	var b strings.Builder
	for _, m := range r.Messages[r.lastReply()+1:] {
		b.WriteString(m.Text() + "\n")
	}
	return b.String()
}

func (r Request) lastReply() int {
	for i, m := range slices.Backward(r.Messages) {
		if m.Role == "assistant" {
			return i
		}
	}
	return -1
}

func checkPairs(msgs []Message) error {
	var open []string
	for i, m := range msgs {
		if m.Role == "tool" {
			at := slices.Index(open, m.CallID)
			if at < 0 {
				return fmt.Errorf("message %d is a result for %q, which is no open call", i, m.CallID)
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, c := range m.Calls {
			if !json.Valid([]byte(c.Function.Arguments)) {
				return fmt.Errorf("the arguments of %q are not JSON", c.ID)
			}
			open = append(open, c.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("calls %q have no result", open)
	}
	return nil
}

// prefixes holds a digest of every request so far.
type prefixes map[[sha256.Size]byte]bool

// handoffMark is in the note that opens a shortened history.
const handoffMark = "Earlier history was shortened"

// check requires everything before the model's last reply to equal, byte for byte, the
// request that the reply answered. Only a handoff may change it.
func (p prefixes) check(r Request) error {
	digest := func(msgs []Message) [sha256.Size]byte {
		data, _ := json.Marshal(msgs)
		return sha256.Sum256(append(data, r.Tools...))
	}
	if last := r.lastReply(); last >= 0 && !p[digest(r.Messages[:last])] && !strings.Contains(r.New(), handoffMark) {
		return errors.New("the system prompt, the tools or an earlier message changed")
	}
	p[digest(r.Messages)] = true
	return nil
}
