package transcript

import (
	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
)

// Replay shows the end of a stored conversation as it looked when it happened. Stored
// text is untrusted, so it is cleaned again.
func (t *Transcript) Replay(messages []llm.Message, describe func(llm.Call) event.Event) {
	if over := len(messages) - limits.ReplayMessages; over > 0 {
		t.Note(Count(over, "earlier message") + ` left out; "mentask sessions show" has all.`)
		messages = messages[over:]
	}
	for _, m := range messages {
		switch {
		case m.Role == llm.User && m.Text != "":
			t.User(m.Text)
		case m.Role == llm.Tool:
			t.finish(event.Event{ID: m.CallID, Content: m.Text, IsError: m.IsError})
		case m.Role == llm.Assistant:
			t.Markdown(m.Text)
			for _, call := range m.Calls {
				t.begin(describe(call))
			}
		}
	}
	t.done("")
}
