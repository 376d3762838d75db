package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Trial is one example, run.
type Trial struct {
	Result
	// Failure is the call's own error, which may be the one that was wanted.
	Failure error
	// Verdict is nil if the example passed.
	Verdict error
}

// Try runs examples against v, each in a scratch folder that holds its files.
// It stops after one that passes a limit or that cannot be run at all.
func (r *Runner) Try(ctx context.Context, v *plugin.Version, cases []example.Example, c Call) ([]Trial, error) {
	dir, err := os.MkdirTemp("", "mentask-example-")
	if err != nil {
		return nil, fmt.Errorf("make a scratch folder for the examples: %w", err)
	}
	c.scratch = paths.Real("/", dir)
	defer os.RemoveAll(dir)
	defer r.pool.drop(func(k poolKey) bool { return k.policy.Root == c.scratch })

	var trials []Trial
	for _, e := range cases {
		t := r.try(ctx, v, &e, c)
		trials = append(trials, t)
		if stage := fault.StageOf(t.Verdict); (stage != fault.Run && stage != fault.Input) || ctx.Err() != nil {
			break
		}
	}
	return trials, ctx.Err()
}

func (r *Runner) try(ctx context.Context, v *plugin.Version, e *example.Example, c Call) (t Trial) {
	if c.Entry, t.Verdict = e.Entry(v.Spec); t.Verdict != nil {
		return t
	}
	c.Input, c.Invoke = e.Arguments(), canned(e.Tools, c.Invoke)
	if c.Entry == "Run" {
		t.Failure = v.CheckInput(c.Input)
	}
	if t.Verdict = e.Lay(c.scratch); t.Verdict != nil {
		return t
	}
	if t.Failure == nil {
		t.Result, t.Failure = r.Call(ctx, v, c)
	}
	t.Verdict = e.Judge(t.Value, t.Failure)
	return t
}

// canned answers host.Call from an example's replies, where it has one.
func canned(replies map[string]string, next Invoker) Invoker {
	return func(ctx context.Context, name string, args json.RawMessage) (string, error) {
		if reply, ok := replies[name]; ok {
			return reply, nil
		}
		if next == nil {
			return "", fmt.Errorf(`the example has no reply for %s; add "tools": {%[1]q: "…"}`, name)
		}
		return next(ctx, name, args)
	}
}
