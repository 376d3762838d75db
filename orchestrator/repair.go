package orchestrator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/llm"
)

// dropOldestImages begins a new context without the older half of the pictures, so
// that the next few fit without another change to the history.
func (t *turn) dropOldestImages(ctx context.Context, cause error) error {
	msgs, count := slices.Clone(t.log.messages), 0
	for _, m := range msgs {
		count += len(m.Images)
	}
	if count == 0 {
		return cause
	}
	left := (count + 1) / 2
	t.notice("retry", "%v; trying again without the oldest %d of %d pictures", cause, left, count)
	for i, m := range msgs {
		if n := min(left, len(m.Images)); n > 0 {
			msgs[i].Images, left = m.Images[n:], left-n
			msgs[i].Note = join(m.Note, fmt.Sprintf("[%d of this message's images were left out to make room; read one again if you need it]", n))
		}
	}
	return t.restart(ctx, t.log.system, msgs)
}

func withoutReasoningAndImages(msgs []llm.Message) []llm.Message {
	msgs = slices.Clone(msgs)
	for i, m := range msgs {
		if len(m.Images) > 0 {
			msgs[i].Note = join(m.Note, "[an image was left out: the model rejected it]")
		}
		msgs[i].Replay, msgs[i].Reasoning, msgs[i].Images = nil, "", nil
	}
	return msgs
}

// reasoningAsText moves the reasoning of a reply that has nothing else into its
// note, since most services drop reasoning that nothing follows. Of very long
// reasoning it keeps the end, in about a fifth of the window.
func reasoningAsText(m llm.Message, window int) llm.Message {
	reasoning := m.Reasoning
	if most := window * 2 / 3; len(reasoning) > most {
		reasoning = "…" + strings.ToValidUTF8(reasoning[len(reasoning)-most:], "")
	}
	m.Text, m.Reasoning, m.Note = "", "", join(prompt("cut_thinking"), reasoning)
	return m
}
