package orchestrator_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

func times(n int, steps func(i int) []step) (all []step) {
	for i := range n {
		all = append(all, steps(i)...)
	}
	return all
}

func path(name string, i int) string { return fmt.Sprintf(`{"path":"%s%d"}`, name, i) }

func TestStalls(t *testing.T) {
	same := call("read_file", `{"path":"a"}`)
	explaining := func(i int) []step {
		return []step{func(ctx context.Context, req llm.Request, d func(llm.Delta)) (llm.Reply, error) {
			reply, err := call("read_file", path("f", i))(ctx, req, d)
			reply.Message.Text = "The problem is that the cache is never invalidated when the configuration file changes on disk."
			return reply, err
		}}
	}
	looping := func(ctx context.Context, _ llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
		for ctx.Err() == nil {
			delta(llm.Delta{Text: "I should look at the parser again. "})
		}
		return llm.Reply{}, ctx.Err()
	}
	for name, c := range map[string]struct {
		steps []step
		// resetAt is the request that must carry the reset, counted from 0.
		resetAt int
		names   string
	}{
		"same call":      {slices.Repeat([]step{same}, 6), 3, `read_file {"path":"a"}`},
		"same command":   {slices.Repeat([]step{call("run_shell_command", `{}`)}, 6), 3, "run_shell_command"},
		"with others":    {times(6, func(i int) []step { return []step{call("read_file", path("f", i)), same} }), 6, `{"path":"a"}`},
		"cycle of edits": {times(30, func(i int) []step { return []step{call("edit_file", path("f", i%5))} }), 15, "The cycle"},
		"explanation":    {times(6, explaining), 3, "cache is never invalidated"},
		"announcement":   {slices.Repeat([]step{say("Found it. Now I'll run the tests.")}, 3), 1, "Now I'll run the tests"},
		"with filler":    {slices.Repeat([]step{say("Let me analyze the code. One moment.")}, 3), 1, "Let me analyze"},
		"under way":      {slices.Repeat([]step{say("Running the tests now.")}, 3), 1, "Running the tests"},
		"long output":    {slices.Repeat([]step{call("run_shell_command", `{"path":"noisy"}`)}, 6), 3, "noisy"},
		"empty":          {slices.Repeat([]step{say("")}, 3), 1, "empty"},
		"looping text":   {slices.Repeat([]step{looping}, 3), 1, "over and over"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil, c.steps...)
			r.run("go", "stalled")
			first := slices.IndexFunc(r.requests, func(req llm.Request) bool { return strings.Contains(flatten(req), "Change strategy") })
			if first < 0 || first > c.resetAt || first < c.resetAt*3/4 {
				t.Errorf("the reset came with request %d, want %d", first, c.resetAt)
			}
			wantContains(t, strings.Join(r.notices("stall"), "\n"), c.names)
			if resets := strings.Count(r.last(), "Repeating it will not help"); resets > 1 {
				t.Errorf("%d resets for one stall", resets)
			}
		})
	}
}

func TestHonestRepetitionIsLeftAlone(t *testing.T) {
	for name, steps := range map[string][]step{
		"similar reads":       times(40, func(i int) []step { return []step{call("read_file", path("f", i))} }),
		"polling":             slices.Repeat([]step{call("poll", `{}`)}, 20),
		"sleep between polls": times(10, func(int) []step { return []step{call("run_shell_command", `{"path":"sleep"}`), call("poll", `{}`)} }),
		"edit and test in one command": times(10, func(i int) []step {
			return []step{call("run_shell_command", path("failing", i)), call("read_file", `{"path":"a"}`)}
		}),
		"waiting": slices.Repeat([]step{call("job", `{}`)}, 20),
		"test after each edit": times(10, func(i int) []step {
			return []step{call("edit_file", path("f", i)), call("run_shell_command", `{"path":"failing"}`)}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			polls := 0
			r := newRig(t, func(r *rig) {
				r.tool("poll", true, func(context.Context, input) (string, error) { polls++; return fmt.Sprint(polls), nil })
				r.tool("job", true, func(context.Context, input) (string, error) { return "job 1 is running", nil })
			}, append(steps, say("done"))...)
			if r.run("go", "completed"); len(r.notices("stall")) > 0 {
				t.Error(r.notices("stall"))
			}
		})
	}
	var list strings.Builder
	for i := range 500 {
		fmt.Fprintf(&list, "line %d of a long but honest list\n", i)
	}
	for _, answer := range []string{
		"Done. Let me know if you want more.",
		"Shall I go on? I'll update the docs next.",
		"I'll check the parser first.\n\nIt drops the last line; that is fixed now.",
		"If you agree, I'll delete the old files.",
		"Running the tests now passes.",
		"Reading the config is much faster now.",
		"I'll leave the rest as it is.",
		"Understood. I'll use tabs from now on.",
		"```\n" + strings.Repeat("0, 0, 0, 0, 0, 0,\n", 200) + "```",
		list.String(),
	} {
		r := newRig(t, nil, say(answer))
		if r.run("go", "completed"); len(r.notices("stall")) > 0 {
			t.Errorf("%.60q: %v", answer, r.notices("stall"))
		}
	}
}

func TestFallback(t *testing.T) {
	missing := func(i int) []step { return []step{call("read_file", path("missing", i))} }
	r := newRig(t, nil, append(times(4, missing), say("done"))...)
	r.run("go", "completed")
	if len(r.notices("fallback")) != 1 || !strings.Contains(flatten(r.requests[3]), "`run_shell_command`") {
		t.Errorf("notices %q", r.notices("fallback"))
	}

	r = newRig(t, nil, slices.Concat([]step{call("read_file", `{"path":"denied"}`)}, times(3, missing), []step{say("done")})...)
	if r.run("go", "completed"); len(r.notices("fallback")) > 0 {
		t.Error("the shell was offered after a refusal")
	}
}

func TestAnUnverifiedClaimIsPointedOut(t *testing.T) {
	edit, pass, failing := call("edit_file", `{}`), call("run_shell_command", `{}`), call("run_shell_command", `{"path":"failing"}`)
	for name, c := range map[string]struct {
		steps []step
		want  int
	}{
		"edit last":     {[]step{pass, edit, say("Fixed. All tests pass.")}, 1},
		"failed":        {[]step{edit, failing, say("The tests are now passing.")}, 1},
		"verified":      {[]step{edit, pass, say("All tests pass.")}, 0},
		"no such claim": {[]step{edit, say("I have not checked whether the tests pass.")}, 0},
	} {
		r := newRig(t, nil, c.steps...)
		if r.run("go", "completed"); len(r.notices("unverified")) != c.want {
			t.Errorf("%s: notices %q", name, r.notices("unverified"))
		}
	}
}
