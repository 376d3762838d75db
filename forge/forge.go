// Package forge lets an agent grow its own tools. It checks Go source, runs it
// in confined worker processes, and keeps it as plugins that later sessions find.
//
// Call [WorkerMain] first in main, then hand [New] a registry: it gains
// forge_plugin, run_go, and the tools and hooks of every plugin that may run.
// The plugin format is described in docs/plugins.md.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge/internal/changes"
	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/plugindir"
	"github.com/mentask-go/mentask/forge/internal/worker"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// WorkerMain must come first in main, and in TestMain: plugins run in copies of
// the program itself. It never returns in such a copy, and at once otherwise.
func WorkerMain() { worker.Main() }

// Options configure a [Forge]. Registry and Trust are required.
type Options struct {
	// Workspace defaults to the current folder.
	Workspace string
	Registry  *tools.Registry
	Trust     *trust.Store
	// Getenv supplies PATH, where a Go toolchain is looked for, and the variables
	// that plugins are allowed. Without it there are none.
	Getenv func(string) string

	// The limits on a plugin default to 60 s, 2 GB, 8 MB and 1 MB.
	Timeout                               time.Duration
	MemoryBytes, OutputBytes, SourceBytes int64
	// InterpretOnly leaves the Go toolchain alone, unless an engine is asked for by name.
	InterpretOnly bool

	// Notify receives notices that belong to no call, from any goroutine.
	Notify func(event.Event)
	// Changed is called when the registered plugins have changed.
	Changed func()
	// Ask serves host.Ask, and Attach serves host.Attach, for the Session of a call.
	// Without them those functions fail. The callID is empty in a hook or a seam.
	Ask    func(ctx context.Context, session, callID, prompt string) (string, error)
	Attach func(session string, file event.Event, data []byte) error

	// Dirs is how mentask shares its own folders.
	//
	// Deprecated: its type is internal. Leave it zero and set Workspace, to get
	// the user's folders.
	Dirs paths.Dirs
	// Sandbox is how mentask shares its own sandbox.
	//
	// Deprecated: its type is internal. Leave it nil, and the forge makes its own.
	Sandbox *sandbox.Sandbox
}

// Forge holds the plugins of one workspace, and the user's global ones. It is
// safe for concurrent use.
type Forge struct {
	opts        Options
	runner      *engine.Runner
	changes     *changes.Tracker
	ownsSandbox bool
	// guideSent holds a guideKey for each part of the guide that a conversation has been
	// sent. warnedOfDuplicate holds the names of the plugins that were refused once
	// because another tool does their job.
	guideSent, warnedOfDuplicate sync.Map
	// authors maps a plugin's name to the conversation that forged it.
	authors sync.Map

	// hookFiles is not guarded by mu, since the sandbox reads it while mu may be held.
	hookFiles atomic.Pointer[[]string]

	// checking guards checker and lastLoaded.
	checking   sync.Mutex
	checker    check.Checker
	lastLoaded *plugin.Version

	// mu guards the plugin folders and all that is derived from them.
	mu            sync.Mutex
	local, global *plugindir.Dir
	projects      []project
	plugins       []*pluginState
	trustStamp    textfile.Stamp
	stopWatching  func()
}

// New loads the plugins and registers them. It starts no process.
func New(opts Options) (*Forge, error) {
	if opts.Registry == nil || opts.Trust == nil {
		return nil, errors.New("forge.New needs a Registry and a Trust store")
	}
	if err := opts.fillDefaults(); err != nil {
		return nil, err
	}
	f := &Forge{opts: opts, ownsSandbox: opts.Sandbox == nil}
	if f.ownsSandbox {
		f.opts.Sandbox = sandbox.New(sandbox.Options{Dirs: opts.Dirs})
	}
	f.runner = engine.New(engine.Options{
		Sandbox: f.opts.Sandbox, Workspace: opts.Dirs.Workspace, CacheDir: filepath.Join(opts.Dirs.Cache, "forge"),
		Getenv: opts.Getenv, Timeout: opts.Timeout, Memory: opts.MemoryBytes, Output: opts.OutputBytes,
		InterpretOnly: opts.InterpretOnly, Notify: func(text string) { opts.Notify(notice("plugin", "%s", text)) },
		Compiling: func(text string) { opts.Notify(notice("build", "%s", text)) },
	})
	f.changes = &changes.Tracker{Dirs: opts.Dirs, Secret: f.opts.Sandbox.Secret}
	f.local, f.global = f.newPluginDir(opts.Dirs.Project("plugins")), f.newPluginDir(filepath.Join(opts.Dirs.Config, "plugins"))
	f.projects = f.findProjects()

	opts.Registry.Set("forge", []tools.Tool{f.forgeTool(), f.runGoTool()}, nil)
	opts.Registry.BeforeLookup(f.refresh)
	f.reload()
	return f, nil
}

func (o *Options) fillDefaults() (err error) {
	o.Timeout = cmp.Or(o.Timeout, limits.PluginTimeout)
	o.MemoryBytes = cmp.Or(o.MemoryBytes, limits.PluginMemory)
	o.OutputBytes = cmp.Or(o.OutputBytes, limits.PluginOutput)
	o.SourceBytes = cmp.Or(o.SourceBytes, limits.PluginSource)
	if o.Getenv == nil {
		o.Getenv = func(string) string { return "" }
	}
	if o.Notify == nil {
		o.Notify = func(event.Event) {}
	}
	if o.Changed == nil {
		o.Changed = func() {}
	}
	if o.Dirs == (paths.Dirs{}) {
		o.Dirs, err = paths.Resolve(o.Workspace)
	}
	return err
}

func (f *Forge) newPluginDir(dir string) *plugindir.Dir {
	return plugindir.New(plugindir.Options{
		Dirs: f.opts.Dirs, Root: dir, CacheKey: fmt.Sprint(f.opts.SourceBytes), Secret: f.isSecret,
		// Finding out what the kernel enforces starts a process, so that is left to load.
		Check: func(t plugin.Text) (*plugin.Version, error) {
			f.checking.Lock()
			defer f.checking.Unlock()
			f.checker.Unconfined, f.checker.Passed = false, nil
			v, err := plugin.Load(t, &f.checker, f.opts.SourceBytes)
			if err == nil {
				err = checkReserved(v.Name)
			}
			return v, err
		},
	})
}

func (f *Forge) isSecret(path string) bool { return f.opts.Sandbox.Secret()(path) }

// load checks a plugin that is about to run. It caches the last one, since each call
// loads it twice: to state its access, and to run.
func (f *Forge) load(t plugin.Text, passed func(stage string)) (*plugin.Version, error) {
	unconfined := f.unconfined(nil) != nil
	f.checking.Lock()
	defer f.checking.Unlock()
	if v := f.lastLoaded; v != nil && passed == nil && v.Equal(t) {
		return v, nil
	}
	f.checker.Unconfined, f.checker.Passed = unconfined, passed
	v, err := plugin.Load(t, &f.checker, f.opts.SourceBytes)
	f.lastLoaded = v
	return v, err
}

// unconfined returns why the kernel cannot enforce these capabilities, or nil if it
// can.
func (f *Forge) unconfined(allow check.Capabilities) error {
	return f.opts.Sandbox.Enforces(engine.Policy(allow))
}

// Warm starts spare workers, so that the next plugin does not wait for one. It
// suits an interactive program, which has memory to spare and a user waiting.
func (f *Forge) Warm() { f.runner.Warm() }

// Toolchain returns the version of Go that plugins are built with, or why they
// are only interpreted.
func (f *Forge) Toolchain() (string, error) { return f.runner.Toolchain() }

// Close stops watching, and ends all workers and builds.
func (f *Forge) Close() error {
	f.mu.Lock()
	stop := f.stopWatching
	f.stopWatching = func() {}
	f.mu.Unlock()
	if stop != nil {
		stop()
	}
	f.runner.Close()
	if f.ownsSandbox {
		return f.opts.Sandbox.Close()
	}
	return nil
}

func notice(kind, format string, args ...any) event.Event {
	return event.Event{Type: event.Notice, Kind: kind, Text: fmt.Sprintf(format, args...)}
}
