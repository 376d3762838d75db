package forge

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/plugindir"
	"github.com/mentask-go/mentask/tools"
)

// RunOptions configure [Forge.Run] and [Forge.Test].
type RunOptions struct {
	// Input is a JSON object, and defaults to an empty one. Test ignores it.
	Input json.RawMessage
	// Engine is "auto" (the default), "yaegi" or "native".
	Engine string
	// Timeout defaults to the plugin's own, or else the forge's.
	Timeout time.Duration
	// Emit, if not nil, receives the events of the call.
	Emit func(event.Event)
}

// Outcome is the result of running or checking a plugin.
type Outcome struct {
	Result json.RawMessage
	// Output is what the plugin printed.
	Output string
	// Engine is "yaegi" or "native", or empty if it did not get that far.
	Engine string
	// Stage is empty for a success. Otherwise it is "parse", "check",
	// "unsupported", "trust", "input", "run" or "limit", and Message says more.
	Stage, Message string
	// Changes names the files that [Forge.Run] changed, and Diff shows how.
	Changes, Diff string
}

func outcomeOf(res engine.Result, err error) Outcome {
	o := Outcome{Result: res.Value, Output: res.Output, Engine: res.Engine}
	if err != nil {
		o.Stage, o.Message = string(fault.StageOf(err)), err.Error()
	}
	return o
}

func failed(err error) Outcome { return outcomeOf(engine.Result{}, err) }

// userRun passes the options of [Forge.Run] through the registry to the tool, and
// passes back the full outcome, since a tool's result is only text.
type userRun struct {
	RunOptions
	version *plugin.Version
	outcome *Outcome
}

// Run calls a plugin for the user, so the gate asks nothing. The target is
// a plugin's name, or the path of a source file or its folder, which needs no
// trust. The call takes the registry's path, so hooks and deny rules apply: a
// path counts as a call of run_go.
func (f *Forge) Run(ctx context.Context, target string, opts RunOptions) Outcome {
	if input := strings.TrimSpace(string(opts.Input)); input == "" || input == "null" {
		opts.Input = json.RawMessage("{}")
	}
	s, v, err := f.resolve(target, toRun)
	if err == nil {
		err = v.CheckInput(opts.Input)
	}
	if err != nil {
		return failed(err)
	}
	call := tools.Call{Name: v.Name, Arguments: opts.Input, ByUser: true, Emit: opts.Emit}
	if s == nil {
		call.Name = runGoName
		if call.Arguments, err = json.Marshal(runGoInput{string(v.Code), opts.Input}); err != nil {
			return failed(err)
		}
	}
	run := &userRun{RunOptions: opts, version: v}
	switch res := f.opts.Registry.Call(context.WithValue(ctx, callerKey{}, caller{user: run}), call); {
	case run.outcome != nil && (run.outcome.Stage != "" || !res.IsError):
		return *run.outcome
	case res.Refused || run.outcome != nil:
		return failed(fault.New(fault.Trust, "%s", res.Content))
	case ctx.Err() != nil:
		return failed(errors.New(res.Content))
	default:
		return failed(fault.New(fault.Input, "%s", res.Content))
	}
}

type purpose int

const (
	toCheck purpose = iota // needs no approval
	toTest
	toRun // needs no examples
)

// resolve finds and checks a target. The state is nil for a path.
func (f *Forge) resolve(target string, why purpose) (*pluginState, *plugin.Version, error) {
	f.reloadIfStale(target)
	s := f.find(target)
	if s == nil {
		v, err := f.loadPath(target, why)
		return nil, v, err
	}
	if s.Spec == nil {
		return nil, nil, &fault.Error{Stage: s.Stage, Message: s.Problem}
	}
	if why != toCheck && s.status != statusLoaded {
		return nil, nil, f.checkCallable(s)
	}
	v, err := f.version(s)
	if err == nil && why != toCheck {
		err = f.checkApproved(s, v)
	}
	return s, v, err
}

func (f *Forge) loadPath(path string, why purpose) (*plugin.Version, error) {
	if !filepath.IsAbs(path) {
		path = f.opts.Dirs.Workspace + "/" + path
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, fault.New(fault.Parse, "there is no plugin or file called %s; `mentask plugins list` shows the plugins", f.opts.Dirs.Show(filepath.Clean(path)))
	case info.IsDir():
		path += "/" + plugin.SourceFile
	}
	text, err := plugindir.ReadFiles(path, f.isSecret)
	if err != nil {
		return nil, err
	}
	if why == toRun {
		text.Examples = nil
	}
	return f.load(text, nil)
}

// Check puts a target through every check, and runs none of its code. For one
// that only a native build can run, the Engine says so and the Message why.
func (f *Forge) Check(ctx context.Context, target string) Outcome {
	_, v, err := f.resolve(target, toCheck)
	if err != nil {
		return failed(err)
	}
	res, err := f.runner.Call(ctx, v, engine.Call{Engine: engine.Yaegi, Once: true})
	if _, none := f.Toolchain(); fault.StageOf(err) == fault.Unsupported && none == nil {
		return Outcome{Engine: engine.Native, Message: err.Error()}
	}
	return outcomeOf(res, err)
}

// Test runs the examples of a target for the user, and returns an outcome for
// each that ran, or one for the error that kept all from running. Passing them
// natively moves the plugin's calls to that engine.
func (f *Forge) Test(ctx context.Context, target string, opts RunOptions) []Outcome {
	_, v, err := f.resolve(target, toTest)
	if err != nil {
		return []Outcome{failed(err)}
	}
	byUser := func(readOnly bool) engine.Invoker {
		return invoker(func(ctx context.Context, name string, args json.RawMessage) tools.Result {
			return f.opts.Registry.Call(ctx, tools.Call{Name: name, Arguments: args, ByUser: true, ReadOnly: readOnly, Emit: opts.Emit})
		})
	}
	results, err := f.runner.RunExamples(ctx, v, v.Cases, engine.Call{Engine: opts.Engine, Timeout: opts.Timeout, Invoke: byUser(false), InvokeReadOnly: byUser(true)})
	outcomes := make([]Outcome, len(results))
	for i, t := range results {
		outcomes[i] = outcomeOf(t.Result, t.Mismatch)
	}
	if err == nil && len(results) > 0 && !slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Stage != "" || o.Engine != engine.Native }) {
		err = f.runner.Accept(v)
	}
	if err != nil {
		outcomes = append(outcomes, failed(err))
	}
	return outcomes
}
