package orchestrator_test

import (
	"context"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/llm"
)

func TestASecretSplitOverFragmentsIsMasked(t *testing.T) {
	var scrubber vault.Scrubber
	scrubber.Add("sk-otter-4417")
	r := newRig(t, func(r *rig) { r.opts.Scrub, r.opts.Settled = scrubber.Scrub, scrubber.Settled },
		func(_ context.Context, _ llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
			for _, d := range []llm.Delta{{Reasoning: "sk-ott"}, {Reasoning: "er-4417 is"}, {Text: "It is s"}, {Text: "k-otter-44"}, {Text: "17, yes"}} {
				delta(d)
			}
			return llm.Reply{Message: llm.Message{Text: "It is sk-otter-4417, yes"}}, nil
		})
	r.run("tell me", "completed")
	shown := map[event.Type]string{}
	for _, e := range r.events {
		shown[e.Type] += e.Text
	}
	if shown[event.Reasoning] != "[secret] is" || shown[event.Text] != "It is [secret], yes" {
		t.Errorf("shown: %q", shown)
	}
}
