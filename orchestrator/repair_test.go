package orchestrator_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
)

func TestTheOldestPicturesGoAndTheWindowStays(t *testing.T) {
	tooLarge := fail(&llm.Error{Message: "too large", TooLarge: true})
	r := newRig(t, nil, say("one"), say("two"), tooLarge, say("three"), tooLarge, tooLarge, tooLarge)
	for _, names := range []string{"ab", "cd", "e"} {
		prompt := llm.Message{Text: "look"}
		for _, name := range []byte(names) {
			prompt.Images = append(prompt.Images, llm.Image{Data: []byte{name}})
		}
		if _, err := r.Run(t.Context(), prompt); err != nil {
			t.Fatal(err)
		}
	}
	r.open()
	kept := ""
	for _, m := range r.Messages() {
		for _, img := range m.Images {
			kept += string(img.Data)
		}
	}
	if _, window := r.Context(); kept != "de" || window != limits.Window || len(r.notices("handoff")) > 0 {
		t.Errorf("kept %q with a window of %d, after handoffs %q", kept, window, r.notices("handoff"))
	}
	wantContains(t, r.last(), "2 of this message's images were left out")
	r.run("with no picture left to drop", "error")
}

func TestCutOffThinkingIsKeptAndContinued(t *testing.T) {
	thinks := func(reasoning string) step {
		return func(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) {
			return llm.Reply{Message: llm.Message{Reasoning: reasoning}, Truncated: true}, nil
		}
	}
	var steps []step
	for i := range limits.Continuations + 1 { // only those in a row count
		steps = append(steps, thinks(fmt.Sprint("thought ", i)), call("read_file", fmt.Sprintf(`{"path":"%d"}`, i)))
	}
	steps = append(steps, thinks(strings.Repeat("é", 100_000)+" the end of it"), say("done"))
	r := newRig(t, func(r *rig) { r.window = 16_000 }, steps...)
	if done := r.run("go", "completed"); done.Text != "done" {
		t.Errorf("the answer is %q", done.Text)
	}
	wantContains(t, r.last(), "thought 0", "thought 3", "the end of it", "Go on from exactly")
}

func TestALoopInsideArgumentsIsStopped(t *testing.T) {
	writes := func(line func(int) string, lines int) step {
		return func(ctx context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
			for i := 0; i < lines && ctx.Err() == nil; i++ {
				delta(llm.Delta{Arguments: line(i)})
			}
			if ctx.Err() != nil {
				return llm.Reply{}, ctx.Err()
			}
			return call("edit_file", "{}")(ctx, req, delta)
		}
	}
	same, distinct := func(int) string { return `0, 0, 0, 0,\n` }, func(i int) string { return fmt.Sprintf(`row %d\n`, i) }
	for _, tc := range []struct {
		reply  step
		stalls int
	}{{writes(same, 100_000), 1}, {writes(same, 1000), 0}, {writes(distinct, 100_000), 0}} {
		r := newRig(t, nil, tc.reply, say("done"))
		r.run("go", "completed")
		if ran := strings.Contains(r.last(), "edited"); len(r.notices("stall")) != tc.stalls || ran != (tc.stalls == 0) {
			t.Errorf("stalls: %q; the call ran: %v", r.notices("stall"), ran)
		}
	}
}
