package orchestrator_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

func TestHistoryOnlyGrowsAcrossTurnsAndResume(t *testing.T) {
	news := ""
	r := newRig(t, func(r *rig) {
		r.opts.Classify = func(context.Context, string, string) (string, string) { return "L3", "big" }
		r.opts.News = func(context.Context, string) string { defer func() { news = "" }(); return news }
	}, call("read_file", `{"path":"a"}`, "read_file", `{"path":"b"}`), say("one"), say("two"), say("three"))
	if done := r.run("first", "completed"); done.Text != "one" {
		t.Errorf("answer %q", done.Text)
	}
	news = "a tool appeared"
	r.run("second", "completed")
	r.open()
	r.run("third", "completed")
	for i, req := range r.requests[1:] {
		if !strings.HasPrefix(flatten(req), flatten(r.requests[i])) {
			t.Errorf("request %d does not extend the one before", i+1)
		}
	}
	wantContains(t, r.last(), "the plan", "`plan`", "a tool appeared")
}

func TestReadsRunSideBySideAndWritesAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var meet sync.WaitGroup
		meet.Add(2)
		var order []string
		r := newRig(t, func(r *rig) {
			// Run one after the other, these two would deadlock.
			r.tool("meet", true, func(_ context.Context, in input) (string, error) { meet.Done(); meet.Wait(); return in.Path, nil })
			r.tool("slow", true, func(context.Context, input) (string, error) {
				time.Sleep(time.Second)
				order = append(order, "read")
				return "", nil
			})
			r.tool("write", false, func(context.Context, input) (string, error) { order = append(order, "write"); return "", nil })
		}, call("meet", `{"path":"1"}`, "call_tool", `{"name":"meet","arguments":{"path":"2"}}`, "slow", `{}`, "write", `{}`), say("done"))
		r.run("go", "completed")
		if !slices.Equal(order, []string{"read", "write"}) {
			t.Errorf("order %v", order)
		}
	})
}

func TestStepLimit(t *testing.T) {
	r := newRig(t, func(r *rig) { r.opts.MaxSteps = 2 }, call("read_file", `{"path":"a"}`), call("read_file", `{"path":"b"}`), say("done"))
	r.run("go", "max_steps")
	r.run("go on", "completed")
}

func TestBudgetIsCheckedBeforeEveryAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		billed := func(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) {
			return llm.Reply{Usage: llm.Usage{Input: 5, Cost: new(0.3)}}, &llm.Error{Message: "cut", Retry: true}
		}
		r := newRig(t, func(r *rig) {
			r.opts.Budget = func() error {
				if r.count(event.Usage) >= 2 {
					return errors.New("spent")
				}
				return nil
			}
		}, billed, billed)
		r.run("go", "max_cost")
	})
}

func TestRetriesHonourTheServerAndKeepOnlyTheFinishedAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		torn := func(_ context.Context, _ llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
			delta(llm.Delta{Text: "half"})
			return llm.Reply{Message: llm.Message{Text: "half"}}, &llm.Error{Message: "cut", Retry: true, RetryAfter: 42 * time.Second}
		}
		r := newRig(t, nil, torn, say("whole"))
		start := time.Now()
		done := r.run("go", "completed")
		if waited := time.Since(start); waited != 42*time.Second {
			t.Errorf("waited %v on the fake clock", waited)
		}
		if done.Text != "whole" || r.count(event.Discard) != 1 || len(r.notices("retry")) != 1 || len(r.Messages()) != 2 {
			t.Errorf("answer %q, events %+v", done.Text, r.events)
		}
	})
}

func TestRetriesEnd(t *testing.T) {
	busy := fail(&llm.Error{Message: "busy", Retry: true})
	for name, c := range map[string]struct {
		steps []step
		want  string
	}{
		"attempts":   {slices.Repeat([]step{busy}, 6), "gave up after 6 attempts"},
		"final":      {[]step{fail(&llm.Error{Message: "no credit"})}, "no credit"},
		"long delay": {[]step{fail(&llm.Error{Message: "quota", Retry: true, RetryAfter: time.Hour})}, "wait 1h"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, nil, c.steps...)
				r.run("go", "error")
				wantContains(t, r.notices("error")[0], c.want)
			})
		})
	}
}

func TestARetryCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, nil, fail(&llm.Error{Message: "busy", Retry: true, RetryAfter: time.Minute}))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		if done, _ := r.Run(ctx, llm.Message{Text: "go"}); done.Reason != "interrupted" || time.Since(start) != time.Second {
			t.Errorf("ended as %q after %v on the fake clock", done.Reason, time.Since(start))
		}
	})
}

func TestARejectedBlockIsDroppedOnce(t *testing.T) {
	signed := func(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) {
		return llm.Reply{Message: llm.Message{Text: "hm", Replay: []byte(`"SIGNATURE"`)}}, nil
	}
	bad := fail(&llm.Error{Message: "bad block", BadBlock: true})
	r := newRig(t, nil, signed, bad, say("fine"), bad, bad)
	r.run("one", "completed")
	r.run("two", "completed")
	if !strings.Contains(flatten(r.requests[1]), "SIGNATURE") || strings.Contains(r.last(), "SIGNATURE") {
		t.Errorf("the block should be sent once:\n%s", r.last())
	}
	r.run("three", "error")
}

func TestAnInterruptLeavesEveryCallAnswered(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := newRig(t, func(r *rig) {
		r.tool("slow", false, func(ctx context.Context, _ input) (string, error) { cancel(); return "partial", ctx.Err() })
	}, call("slow", `{}`, "edit_file", `{}`), say("resumed"))
	if done, err := r.Run(ctx, llm.Message{Text: "go"}); done.Reason != "interrupted" || err == nil {
		t.Fatalf("ended as %q", done.Reason)
	}
	r.run("go on", "completed")
	wantContains(t, r.last(), "partial", "Not run")
}

func TestResumeAfterAKillKeepsFinishedResultsAndRerunsNothing(t *testing.T) {
	r := newRig(t, nil, call("read_file", `{"path":"one"}`, "run_shell_command", `{}`), say("x"), say("resumed"), say("again"))
	r.run("go", "completed")
	r.stored, r.events = r.stored[:4], nil // system, prompt, calls, the first result
	r.open()
	r.run("go on", "completed")
	wantContains(t, r.last(), "[tool] one", "outcome unknown")
	before := r.last()
	r.open()
	r.run("more", "completed")
	if r.count(event.ToolCall) != 0 || !strings.HasPrefix(r.last(), before) {
		t.Errorf("a call ran again, or the prefix changed:\n%s", r.last())
	}
}

func TestACutOffCallNeverRunsAndCutOffTextGoesOn(t *testing.T) {
	cut := func(m llm.Message) step {
		return func(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) {
			return llm.Reply{Message: m, Truncated: true}, nil
		}
	}
	r := newRig(t, nil,
		cut(llm.Message{Calls: []llm.Call{{ID: "c", Name: "edit_file", Arguments: []byte("{}"), Problem: "it was cut off"}}}),
		cut(llm.Message{Text: "first "}), say("second"))
	if done := r.run("go", "completed"); done.Text != "first second" || strings.Contains(r.last(), "edited") {
		t.Errorf("answer %q after:\n%s", done.Text, r.last())
	}
	wantContains(t, r.last(), "[tool] it was cut off")
}

func TestInputSteersOrWaits(t *testing.T) {
	var r *rig
	r = newRig(t, func(r2 *rig) {
		r2.tool("typing", false, func(context.Context, input) (string, error) {
			r.Queue(llm.Message{Text: "later one"})
			r.Steer(llm.Message{Text: "use tabs"})
			r.Queue(llm.Message{Text: "later two"})
			_, err := r.Run(t.Context(), llm.Message{Text: "barging in"})
			return "", err
		})
	}, call("typing", `{}`), say("done"))
	r.run("go", "completed")
	wantContains(t, r.last(), "[user] use tabs", "a turn is running")
	if next, ok := r.Next(); !ok || next.Text != "later one\n\nlater two" || strings.Contains(r.last(), "later") {
		t.Errorf("waiting input is %q", next.Text)
	}
	if _, ok := r.Next(); ok {
		t.Error("the queue was not emptied")
	}
}

func TestRewind(t *testing.T) {
	r := newRig(t, nil, say("a"), say("b"), say("c"))
	r.run("keep", "completed")
	r.run("regret", "completed")
	if _, err := r.Rewind(t.Context(), 3); err == nil {
		t.Error("took back more turns than there are")
	}
	if prompt, err := r.Rewind(t.Context(), 1); err != nil || prompt.Text != "regret" {
		t.Fatalf("got %q, %v", prompt.Text, err)
	}
	r.open()
	r.run("instead", "completed")
	if strings.Contains(r.last(), "regret") || !strings.Contains(r.last(), "keep") {
		t.Error(r.last())
	}
}

func TestSecretsNeverEnterTheHistory(t *testing.T) {
	r := newRig(t, func(r *rig) { r.opts.Scrub = strings.NewReplacer("otter", "[redacted]").Replace },
		call("edit_file", `{"path":"otter"}`), say("it is otter"))
	r.run("my key is otter", "completed")
	if all := flatten(llm.Request{Messages: r.stored}); strings.Contains(all, "otter") {
		t.Error(all)
	}
}

func TestTurnHooks(t *testing.T) {
	hook := func(name string, run func(tools.HookInput) tools.HookOutput) tools.Hook {
		return tools.Hook{Name: name, Event: name, Run: func(_ context.Context, in tools.HookInput) (tools.HookOutput, error) { return run(in), nil }}
	}
	r := newRig(t, func(r *rig) {
		r.opts.Tools.Set("hooks", nil, []tools.Hook{
			hook("screen", func(in tools.HookInput) tools.HookOutput {
				if in.Prompt == "bad" {
					return tools.HookOutput{Refuse: "not that"}
				}
				return tools.HookOutput{Context: "SCREENED"}
			}),
			hook("contribute", func(tools.HookInput) tools.HookOutput { return tools.HookOutput{Context: "GIVEN"} }),
			hook("followup", func(tools.HookInput) tools.HookOutput { return tools.HookOutput{Context: "still red"} }),
		})
	}, slices.Repeat([]step{say("done")}, 6)...)
	r.run("bad", "error")
	if len(r.stored) > 0 {
		t.Error("a refused prompt was stored")
	}
	r.run("good", "completed")
	for text, want := range map[string]int{"SCREENED": 1, "GIVEN": 1, "still red": 5} {
		if got := strings.Count(r.last(), text); got != want {
			t.Errorf("%s appears %d times, want %d", text, got, want)
		}
	}
}

func TestNewsOutlivesTheStepLimit(t *testing.T) {
	asked := 0
	r := newRig(t, func(r *rig) {
		r.opts.MaxSteps = 1
		r.opts.News = func(context.Context, string) string { asked++; return strings.Repeat("!", asked) + "news" }
	}, call("read_file", `{}`), say("done"))
	r.run("go", "max_steps")
	r.run("go on", "completed")
	wantContains(t, r.last(), "\n!!news")
}

func TestCallsAreReportedInOrderAndResultsOnlyOnceStored(t *testing.T) {
	var pairs, want, got []string
	for i := range 20 {
		pairs, want = append(pairs, "read_file", path("f", i)), append(want, path("f", i))
	}
	r := newRig(t, func(r *rig) {
		r.opts.Emit = func(e event.Event) {
			r.mu.Lock()
			defer r.mu.Unlock()
			if e.Type == event.ToolCall {
				got = append(got, string(e.Arguments))
			}
			if e.Type == event.ToolResult && !slices.ContainsFunc(r.stored, func(m llm.Message) bool { return m.CallID == e.ID }) {
				t.Errorf("%s was reported before it was stored", e.ID)
			}
		}
	}, call(pairs...), say("done"))
	if r.run("go", "completed"); !slices.Equal(got, want) {
		t.Errorf("the calls came as %v", got)
	}
}
