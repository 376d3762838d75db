package orchestrator_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

func bigRead(i, size int) step {
	return call("read_file", fmt.Sprintf(`{"path":"f%d","size":%d}`, i, size))
}

// chatty steps fill the window with text that clearing output cannot shrink.
func chatty(n int) []step {
	return times(n, func(i int) []step {
		return []step{func(ctx context.Context, req llm.Request, d func(llm.Delta)) (llm.Reply, error) {
			reply, err := call("edit_file", path("src/file", i))(ctx, req, d)
			reply.Message.Text, reply.Message.Replay = strings.Repeat(fmt.Sprintf("thought%d ", i), 150), []byte(`"SIGNED"`)
			return reply, err
		}}
	})
}

func TestOldOutputGoesBeforeAnythingIsSummarised(t *testing.T) {
	r := newRig(t, func(r *rig) { r.window, r.summary = 8000, fail(errors.New("no summary was needed")) },
		append(times(12, func(i int) []step { return []step{bigRead(i, 3000)} }), say("done"))...)
	r.run("read them", "completed")
	wantContains(t, r.last(), "old output cleared", "f11xxx", "read them")
	wantContains(t, r.notices("handoff")[0], "old tool output was cleared")
}

func TestASummaryKeepsTheUsersWordsAndFlagsInventedValues(t *testing.T) {
	r := newRig(t, func(r *rig) {
		r.window, r.summary = 8000, say("Edited `src/file0` and `src/invented.go` on port 54321.")
	},
		append(append([]step{say("noted")}, chatty(60)...), say("done"), say("resumed"))...)
	r.run("leave vendor/ alone", "completed")
	r.run("now do task B", "completed")
	if len(r.notices("handoff")) < 2 {
		t.Fatalf("handoffs: %q", r.notices("handoff"))
	}
	wantContains(t, r.last(), "[user] leave vendor/ alone", "[user] now do task B", "the plan", "thought59")
	wantContains(t, r.notices("handoff")[0], "check before relying on them: `src/invented.go`, `54321`")
	wantContains(t, r.notices("handoff")[1], "`src/invented.go`, `54321`")
	for _, m := range r.stored {
		if m.Carried && m.Replay != nil {
			t.Fatal("signed reasoning was carried into a changed history")
		}
	}
	before := r.last()
	r.open()
	if r.run("go on", "completed"); !strings.HasPrefix(r.last(), before) {
		t.Error("the prefix changed on resume")
	}
}

func TestFactsStandInForAFailedSummary(t *testing.T) {
	r := newRig(t, func(r *rig) { r.window, r.summary = 8000, fail(&llm.Error{Message: "refused"}) }, append(chatty(20), say("done"))...)
	r.run("edit them", "completed")
	wantContains(t, r.last(), "Files changed:\nsrc/file0, src/file1", "edit them")
	wantContains(t, r.notices("handoff")[0], "the summary failed (refused)")
}

func TestOneStepThatOverfillsTheWindowIsCut(t *testing.T) {
	var five []string
	for i := range 5 {
		five = append(five, "read_file", fmt.Sprintf(`{"path":"big%d","size":40000}`, i))
	}
	r := newRig(t, func(r *rig) { r.window = 8000 }, append(chatty(10), call(five...), say("done"))...)
	r.run("go", "completed")
	wantContains(t, r.last(), "big0", "big4", "cut to fit")
}

func TestAWindowFullOfInstructionsIsExplainedAndNotSummarised(t *testing.T) {
	for size, reason := range map[int]string{26_000: "completed", 30_000: "error"} {
		r := newRig(t, func(r *rig) {
			r.window = 8000
			r.summary = func(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) {
				t.Error("a summary was billed although it could gain nothing")
				return llm.Reply{}, nil
			}
			r.opts.Opening = func(context.Context, string) llm.Message { return llm.Message{Text: strings.Repeat("x", size)} }
		}, say("hi"))
		r.run("hello", reason)
		wantContains(t, strings.Join(append(r.notices("handoff"), r.notices("error")...), "\n"), "instruction files take about")
	}
}

func TestAnOverflowErrorHandsOffAndTeachesTheWindow(t *testing.T) {
	overflow := fail(&llm.Error{Message: "too long", Overflow: true, Window: 4096})
	r := newRig(t, nil, append(chatty(12), overflow, say("done"))...)
	r.run("go", "completed")
	if used, window := r.Context(); window != 4096 || used > 3000 {
		t.Errorf("%d of %d tokens", used, window)
	}

	r = newRig(t, nil, overflow, overflow, overflow)
	r.run("go", "error")
	wantContains(t, r.notices("error")[0], "too long", "the declared tools")
}

func TestCompactOnRequest(t *testing.T) {
	r := newRig(t, func(r *rig) {
		r.summary = func(ctx context.Context, req llm.Request, d func(llm.Delta)) (llm.Reply, error) {
			wantContains(t, req.System, "the parser")
			return say("SUMMARY")(ctx, req, d)
		}
	}, append(chatty(5), say("done"), say("again"))...)
	if err := r.Compact(t.Context(), ""); err == nil {
		t.Error("compacted an empty conversation")
	}
	r.run("go", "completed")
	if err := r.Compact(t.Context(), "the parser"); err != nil {
		t.Fatal(err)
	}
	if r.run("more", "completed"); strings.Contains(r.last(), "thought0") || !strings.Contains(r.last(), "SUMMARY") {
		t.Error(r.last())
	}
}

func TestAReplyLargerThanTheWindowIsCut(t *testing.T) {
	huge := fmt.Sprintf(`{"path":"start %s end"}`, strings.Repeat("x", 60_000))
	r := newRig(t, func(r *rig) { r.window = 8000 }, call("edit_file", huge), say("done"))
	r.run("write it", "completed")
	wantContains(t, r.last(), "write it", `{"path":"start x`, "cut to fit", `x end"}`, "edited")
	wantContains(t, r.notices("handoff")[0], "the latest step was cut")
	if kept := r.stored[2].Calls[0].Arguments; string(kept) != huge {
		t.Errorf("the stored call has %d bytes", len(kept))
	}
}

func TestASummaryThatKeepsFailingIsNotAskedForAgain(t *testing.T) {
	asked := 0
	r := newRig(t, func(r *rig) {
		r.window, r.summary = 8000, func(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) {
			asked++
			return llm.Reply{}, errors.New("refused")
		}
	}, append(chatty(70), say("done"))...)
	r.run("edit them", "completed")
	if handoffs := len(r.notices("handoff")); asked != 2 || handoffs < 4 {
		t.Errorf("%d summaries were asked for in %d handoffs", asked, handoffs)
	}
	if n := strings.Count(r.last(), "From before"); n != 1 {
		t.Errorf("earlier facts are nested %d deep", n)
	}
}

func TestAGuessedWindowNeverStopsARequest(t *testing.T) {
	r := newRig(t, func(r *rig) { r.window = 50_000 },
		bigRead(0, 10), fail(&llm.Error{Message: "too long", Overflow: true}), bigRead(1, 3000), say("done"))
	r.run("go", "completed")
	if _, window := r.Context(); window != 50_000 {
		t.Errorf("the window stayed at %d although a larger request went through", window)
	}
}

func TestNoContextIsOpenedForAHandoffThatIsNotMade(t *testing.T) {
	opened := 0
	r := newRig(t, func(r *rig) {
		r.window = 8000
		r.opts.Opening = func(context.Context, string) llm.Message {
			opened++
			return llm.Message{Text: strings.Repeat("x", 23_000)}
		}
	}, bigRead(0, 10), say("done"))
	if r.run("go", "completed"); opened != 1 || len(r.notices("handoff")) != 1 {
		t.Errorf("opened %d times; notices %q", opened, r.notices("handoff"))
	}
}
