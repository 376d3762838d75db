package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/worker"
	"github.com/mentask-go/mentask/internal/sandbox"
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

// Try runs examples against v, each in a scratch folder that holds its files,
// or in a throwaway copy of the workspace with those files on top.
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
	if e.Workspace {
		c.Invoke = c.InvokeReadOnly
	}
	c.Input, c.replies = e.Arguments(), map[string]string{}
	maps.Copy(c.replies, e.Tools)
	if c.Entry == "Run" {
		t.Failure = v.CheckInput(c.Input)
	}
	if t.Verdict = e.Lay(c.scratch); t.Verdict != nil {
		return t
	}
	scratch := c.scratch
	if e.Workspace && v.Allow.Has("read") {
		c.scratch = ""
		// A call that can change nothing needs no copy, which not every system can make.
		if len(e.Files)+len(e.WantFiles) > 0 || v.Allow.Has("write") || v.Allow.Has("exec") {
			c.throwaway = &throwaway{files: scratch}
			defer c.throwaway.close()
		}
	}
	if t.Failure == nil {
		t.Result, t.Failure = r.Call(ctx, v, c)
	}
	if errors.Is(t.Failure, sandbox.ErrCannotDiscard) {
		t.Failure = fault.New(fault.Check, `"workspace": true cannot work here: %v; give the example "files" instead`, sandbox.ErrCannotDiscard)
	}
	if t.Verdict = e.Judge(t.Value, t.Failure); t.Verdict != nil || len(e.WantFiles) == 0 {
		return t
	}
	if c.throwaway != nil && c.throwaway.view != nil {
		t.Verdict = e.JudgeFiles(c.throwaway.view.Root)
		return t
	}
	root, err := os.OpenRoot(scratch)
	if t.Verdict = err; err == nil {
		defer root.Close()
		t.Verdict = e.JudgeFiles(root)
	}
	return t
}

// throwaway is a copy of the workspace that lasts for one call.
type throwaway struct {
	// files is the folder whose files lie on top.
	files string
	// view shows what the call left. It is nil until a worker has started.
	view *sandbox.View
}

func (t *throwaway) open(w *worker.Worker, workspace string) (err error) {
	t.close() // the interpreter's, if that refused the plugin
	t.view, err = w.View(workspace)
	return err
}

func (t *throwaway) close() {
	if t.view != nil {
		t.view.Close()
	}
}
