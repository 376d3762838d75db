// Package engine runs a version of a plugin: it picks the interpreter or a
// native build, and keeps workers warm.
package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/guest"
	"github.com/mentask-go/mentask/forge/internal/native"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/worker"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/vault"
)

// The engines. Auto is the interpreter until a native build is accepted, and
// the compiler for what the interpreter refuses.
const (
	Auto   = "auto"
	Yaegi  = "yaegi"
	Native = "native"
)

// Options configure a [Runner].
type Options struct {
	Sandbox   *sandbox.Sandbox
	Workspace string
	// CacheDir holds native builds.
	CacheDir       string
	Getenv         func(string) string
	Timeout        time.Duration
	Memory, Output int64
	// InterpretOnly keeps Auto from ever using the toolchain.
	InterpretOnly bool
	// Notify reports a failure of background work.
	Notify func(text string)
	// Compiling is called when a call has to wait for a build.
	Compiling func(text string)
}

// Invoker serves host.Call.
type Invoker func(ctx context.Context, name string, args json.RawMessage) (string, error)

// Call is one call of a plugin.
type Call struct {
	// Session is the conversation that makes the call, if there is one.
	Session string

	Entry string
	Input json.RawMessage
	// Engine defaults to Auto, and Timeout to the plugin's, or else the runner's.
	Engine  string
	Timeout time.Duration
	// Once says that no other call will follow, so that nothing is kept warm.
	Once   bool
	Invoke Invoker
	// InvokeReadOnly replaces Invoke in an example that runs in the workspace, which it
	// must not change.
	InvokeReadOnly Invoker
	Print          func(text string)
	Host           Host

	// replies holds an example's answers to inner calls, by name. It is nil outside
	// examples.
	replies map[string]string
	// scratch, if set, is the folder that the call runs in, in place of the workspace.
	scratch string
	// overlay, if set, runs the call in the workspace and discards its writes.
	overlay *overlay
}

// Result is the outcome of a call. A failed call has a Value only if it ran out of time.
type Result struct {
	Value          json.RawMessage
	Output, Engine string
	// Hidden lists the secret paths that a plugin with exec looked at and could not read.
	Hidden []string
}

// Runner runs plugins. It is safe for concurrent use.
type Runner struct {
	opts    Options
	builder *native.Builder
	pool    pool

	// Background work ends with ctx.
	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	building   sync.Mutex // one background build at a time

	mu       sync.Mutex
	versions map[string]*versionState
}

// versionState is what this process knows of a version's native build. Runner.mu
// guards it.
type versionState struct {
	build *native.Build // nil with no toolchain
	// native is set once calls use the build. attempted is set once the switch to it has
	// been tried.
	native, attempted bool
}

// New returns a runner, which starts nothing before it is used.
func New(opts Options) *Runner {
	r := &Runner{opts: opts, versions: map[string]*versionState{}}
	r.builder = native.New(native.Options{Dir: opts.CacheDir, Workspace: opts.Workspace, Getenv: opts.Getenv})
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Close ends all workers and builds.
func (r *Runner) Close() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.background.Wait()
	r.pool.close()
}

// spawn runs f in the background, unless the runner is closed.
func (r *Runner) spawn(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() == nil {
		r.background.Go(f)
	}
}

// Toolchain returns the version of Go that Auto builds with, or why there is none.
func (r *Runner) Toolchain() (string, error) {
	if r.opts.InterpretOnly {
		return "", errors.New("native builds are switched off")
	}
	return r.builder.Toolchain()
}

// Call runs an entry point of v. With no entry it only finds out whether the
// engine can run v.
func (r *Runner) Call(ctx context.Context, v *plugin.Version, c Call) (Result, error) {
	engine := cmp.Or(c.Engine, Auto)
	if engine == Native || (engine == Auto && r.runsNatively(v)) {
		return r.callNative(ctx, v, c)
	}
	res, err := r.callInterpreter(ctx, v, c)
	if engine == Yaegi || fault.StageOf(err) != fault.Unsupported {
		return res, err
	}
	if _, why := r.Toolchain(); why != nil {
		return res, fault.New(fault.Unsupported, "%v (a native build would run it, but %v)", err, why)
	}
	r.withState(v, func(s *versionState) { s.native = true })
	return r.callNative(ctx, v, c)
}

func (r *Runner) callInterpreter(ctx context.Context, v *plugin.Version, c Call) (Result, error) {
	opts := r.workerOptions(v.Allow, c)
	key := poolKey{workerVersion(v), opts.Policy}
	w := r.pool.take(key)
	if w == nil && len(v.Allow.Env()) == 0 {
		if w = r.pool.take(poolKey{policy: opts.Policy}); w != nil {
			defer r.Warm()
		}
	}
	if w == nil {
		var err error
		if w, err = worker.Start(r.opts.Sandbox, opts); err != nil {
			return Result{Engine: Yaegi}, err
		}
	}
	// With exec the worker is not reused, since only ending it ends the programs that it started.
	c.Once = c.Once || v.LeavesState || v.Allow.Has("exec") || c.overlay != nil
	res, err := r.callWorker(ctx, w, v, c)
	if res.Engine = Yaegi; fault.StageOf(err) == fault.Unsupported {
		w.Close()
	} else {
		r.pool.put(key, w)
	}
	return res, err
}

// callNative starts a process for each call: that is how compiled code gets
// fresh package variables, and it takes about as long as a fresh interpreter.
func (r *Runner) callNative(ctx context.Context, v *plugin.Version, c Call) (Result, error) {
	res := Result{Engine: Native}
	build, err := r.builder.Locate(v)
	if err != nil {
		return res, fault.New(fault.Unsupported, "the native engine cannot run: %v; install Go, or use the yaegi engine", err)
	}
	if !build.Exists() {
		r.opts.Compiling(fmt.Sprintf("compiling %s; the first build on a machine can take a minute", v.Name))
	}
	if err := build.Make(ctx, false); err != nil || c.Entry == "" {
		return res, err
	}
	opts := r.workerOptions(v.Allow, c)
	opts.Binary, c.Once = build.Binary(), true
	w, err := worker.Start(r.opts.Sandbox, opts)
	if err != nil {
		return res, err
	}
	res, err = r.callWorker(ctx, w, v, c)
	res.Engine = Native
	return res, err
}

func (r *Runner) callWorker(ctx context.Context, w *worker.Worker, v *plugin.Version, c Call) (res Result, err error) {
	host := &hostCalls{call: c, allow: v.Allow}
	host.store.Path = c.Host.StoreFile
	if c.overlay != nil {
		if err := c.overlay.open(w, r.opts.Workspace); err != nil {
			w.Close()
			return res, err
		}
	}
	var embeds []guest.Embed
	for _, e := range v.Embeds {
		embeds = append(embeds, guest.Embed{Name: e.Name, Kind: string(e.Kind), Files: v.Embedded(e.Patterns...)})
	}
	res.Value, res.Output, err = w.Call(ctx, worker.Call{
		File: v.File, Source: v.Code, Embeds: embeds, Entry: c.Entry, Input: c.Input, Dir: cmp.Or(c.scratch, r.opts.Workspace),
		Timeout: cmp.Or(c.Timeout, v.Timeout, r.opts.Timeout), Last: c.Once, Invoke: host.serve, Print: c.Print,
	})
	res.Hidden = w.Touched()
	if errors.Is(err, context.Canceled) {
		err = fault.New(fault.Run, "interrupted; the plugin was stopped")
	}
	// The store is saved even after a failure, so that the next call can resume a long job.
	if unsaved := host.store.Save(); unsaved != nil {
		err = errors.Join(err, unsaved)
	}
	return res, err
}

// Policy is the confinement for a set of capabilities, in the workspace.
func Policy(allow check.Capabilities) sandbox.Policy {
	return sandbox.Policy{Read: allow.Has("read"), Write: allow.Has("write"), Exec: allow.Has("exec"), Net: allow.Has("net"), Proxied: len(allow.Hosts()) > 0}
}

func (r *Runner) workerOptions(allow check.Capabilities, c Call) worker.Options {
	opts := worker.Options{Policy: Policy(allow), Memory: r.opts.Memory, Output: r.opts.Output}
	// Where the sandbox cannot limit the network to some hosts, the gate has treated the call as unconfined.
	if opts.Policy.Proxied && r.opts.Sandbox.Enforces(sandbox.Policy{Proxied: true}) != nil {
		opts.Policy.Net = true
	} else {
		opts.Hosts = allow.Hosts()
	}
	// A worker that sees no files gets no root, so that examples and calls can share it.
	if opts.Policy.Read || opts.Policy.Exec {
		opts.Policy.Root = c.scratch
	}
	if c.overlay != nil {
		opts.Policy.Discard, opts.Policy.Over = true, c.overlay.files
	}
	names := append([]string{"TZ"}, allow.Env()...)
	if opts.Policy.Exec {
		names = append(names, "PATH", "HOME", "LANG")
		opts.Env = append(opts.Env, vault.AgentMark+"=1")
		opts.Secret = r.opts.Sandbox.Fixtures(c.Session)
	}
	for _, name := range names {
		if value := r.opts.Getenv(name); value != "" {
			opts.Env = append(opts.Env, name+"="+value)
		}
	}
	return opts
}

// Warm starts a spare interpreter for the next plugin that only computes, and
// one for the next that reads the workspace. Each is replaced when it is taken.
func (r *Runner) Warm() {
	r.spawn(func() {
		for _, allow := range []check.Capabilities{nil, {"read"}} {
			opts := r.workerOptions(allow, Call{})
			if key := (poolKey{policy: opts.Policy}); !r.pool.has(key) {
				// A start that fails is reported by the call that needs one.
				if w, err := worker.Start(r.opts.Sandbox, opts); err == nil {
					r.pool.put(key, w)
				}
			}
		}
	})
}
