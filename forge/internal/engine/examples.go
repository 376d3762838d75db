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

// ExampleResult is the outcome of running one example.
type ExampleResult struct {
	Result
	// CallErr is the call's own error, which the example may have wanted.
	CallErr error
	// Mismatch says why the example failed. It is nil if it passed.
	Mismatch error
}

// RunExamples runs examples against v, each in a scratch folder that holds its files,
// or in an overlay of the workspace with those files on top. It stops after an example
// that exceeds a limit or cannot be run at all.
func (r *Runner) RunExamples(ctx context.Context, v *plugin.Version, cases []example.Example, c Call) ([]ExampleResult, error) {
	dir, err := os.MkdirTemp("", "mentask-example-")
	if err != nil {
		return nil, fmt.Errorf("make a scratch folder for the examples: %w", err)
	}
	c.scratch = paths.Real("/", dir)
	defer os.RemoveAll(dir)
	defer r.pool.drop(func(k poolKey) bool { return k.policy.Root == c.scratch })

	var results []ExampleResult
	for _, e := range cases {
		t := r.runExample(ctx, v, &e, c)
		results = append(results, t)
		if stage := fault.StageOf(t.Mismatch); (stage != fault.Run && stage != fault.Input) || ctx.Err() != nil {
			break
		}
	}
	return results, ctx.Err()
}

func (r *Runner) runExample(ctx context.Context, v *plugin.Version, e *example.Example, c Call) (t ExampleResult) {
	if c.Entry, t.Mismatch = e.Entry(v.Spec); t.Mismatch != nil {
		return t
	}
	if e.Workspace {
		c.Invoke = c.InvokeReadOnly
	}
	c.Input, c.replies = e.Arguments(), map[string]string{}
	maps.Copy(c.replies, e.Tools)
	if c.Entry == "Run" {
		t.CallErr = v.CheckInput(c.Input)
	}
	if t.Mismatch = e.WriteFiles(c.scratch); t.Mismatch != nil {
		return t
	}
	scratch := c.scratch
	if e.Workspace && v.Allow.Has("read") {
		c.scratch = ""
		// A call that can change nothing needs no overlay, which not every system has.
		if len(e.Files)+len(e.WantFiles) > 0 || v.Allow.Has("write") || v.Allow.Has("exec") {
			c.overlay = &overlay{files: scratch}
			defer c.overlay.close()
		}
	}
	if t.CallErr == nil {
		t.Result, t.CallErr = r.Call(ctx, v, c)
	}
	if errors.Is(t.CallErr, sandbox.ErrCannotDiscard) {
		t.CallErr = fault.New(fault.Check, `"workspace": true cannot work here: %v; give the example "files" instead`, sandbox.ErrCannotDiscard)
	}
	if t.Mismatch = e.Compare(t.Value, t.CallErr); t.Mismatch != nil || len(e.WantFiles) == 0 {
		return t
	}
	if c.overlay != nil && c.overlay.view != nil {
		t.Mismatch = e.CompareFiles(c.overlay.view.Root)
		return t
	}
	root, err := os.OpenRoot(scratch)
	if t.Mismatch = err; err == nil {
		defer root.Close()
		t.Mismatch = e.CompareFiles(root)
	}
	return t
}

// overlay is a view of the workspace whose changes are discarded after one call.
type overlay struct {
	// files is the folder whose files lie on top.
	files string
	// view shows what the call left. It is nil until a worker has started.
	view *sandbox.View
}

func (t *overlay) open(w *worker.Worker, workspace string) (err error) {
	t.close() // one is open already if the interpreter refused the plugin
	t.view, err = w.View(workspace)
	return err
}

func (t *overlay) close() {
	if t.view != nil {
		t.view.Close()
	}
}
