package app

import (
	"context"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/llm"
)

// streaming is a model that sends its reply in the given fragments.
type streaming []string

func (streaming) Model() llm.Model { return llm.Model{ID: "streaming"} }

func (m streaming) Stream(_ context.Context, _ llm.Request, delta func(llm.Delta)) (reply llm.Reply, _ error) {
	for _, fragment := range m {
		delta(llm.Delta{Text: fragment})
		reply.Message.Text += fragment
	}
	return reply, nil
}

func TestAKeySplitOverFragmentsIsMasked(t *testing.T) {
	w := openWorkspace(t, scratchDirs(t), config.Flags{})
	w.Scrubber().Add("sk-otter-4417")
	var shown string
	s := connected(t, w, SessionOptions{Provider: streaming{"It is sk-ott", "er-4417."}, Emit: func(e event.Event) {
		if e.Type == event.Text {
			shown += e.Text
		}
	}})
	if _, err := s.Run(t.Context(), llm.Message{Text: "tell me"}); err != nil || shown != "It is [secret]." {
		t.Errorf("shown %q (%v)", shown, err)
	}
}
