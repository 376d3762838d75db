package acp

import (
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/llm"
)

func TestAResultThatIsTheReplyIsShownAsAMessage(t *testing.T) {
	e := &fakeEditor{t: t}
	v := &view{editor: e, id: "s", calls: map[string]*call{}}
	result, done := event.Event{Type: event.ToolResult, ID: "1", Content: "42 orders"}, event.Event{Type: event.Done, Text: "42 orders"}
	v.show(result)
	v.show(done)
	e.want(`"agent_message_chunk"`, "42 orders")

	e.seen = nil
	v.show(result)
	v.show(event.Event{Type: event.Text, Text: "42 orders"})
	if v.show(done); len(e.seen) != 1 {
		t.Errorf("a streamed reply is shown again: %q", e.seen)
	}

	e.seen = nil
	v.replay(llm.Message{Role: llm.Tool, CallID: "1", Text: "42 orders"}, nil)
	v.replay(llm.Message{Role: llm.Assistant, Note: "that was the reply"}, nil)
	e.want(`"agent_message_chunk"`, "42 orders")
}
