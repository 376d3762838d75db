// Package app wires an agent together. Commands and front ends use [Agent]; the
// root package is its public face.
package app

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/builtin/ask"
	"github.com/mentask-go/mentask/internal/builtin/files"
	"github.com/mentask-go/mentask/internal/builtin/lsp"
	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/builtin/shelltool"
	"github.com/mentask-go/mentask/internal/builtin/toolbox"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/mcp"
	"github.com/mentask-go/mentask/orchestrator"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Options configure an [Agent]. Only Dirs is required.
type Options struct {
	Dirs  paths.Dirs
	Flags config.Flags
	// Environ is the process's own environment if nil.
	Environ []string
	// Trust treats the folder as trusted while the agent lives.
	Trust bool
	// NoSave keeps conversations, usage and counts in memory.
	NoSave bool
	// Continue picks the workspace's latest conversation, and Resume one by its id.
	Continue bool
	Resume   string
	// Level fixes the level of every prompt.
	Level string
	// Interactive is set for a front end that lives long and must not wait.
	Interactive bool

	// Emit receives every event, one at a time, from any goroutine. Notices also
	// come outside a turn. It must not call the agent.
	Emit func(event.Event)
	// Ask and AskUser are nil when there is nobody to ask.
	Ask     trust.Asker
	AskUser ask.Func
	// Debug gets each request, scrubbed.
	Debug io.Writer

	// Servers are MCP servers beside those of the settings. Their Env is added to
	// that of the agent's other children.
	Servers []mcp.Server
	// Version is the program's, as its peers are told it.
	Version string

	// Provider and History replace the configured model and the database's
	// conversations.
	Provider llm.Provider
	History  orchestrator.Store
}

// Agent is one workspace with its tools and, after [Agent.Connect], a model and
// a current conversation.
type Agent struct {
	Dirs     paths.Dirs
	Settings *config.Live
	Trust    *trust.Store
	Gate     *trust.Gate
	Forge    *forge.Forge
	Registry *tools.Registry
	Store    *store.Store
	Sandbox  *sandbox.Sandbox
	Vault    *vault.Store
	Scrubber *vault.Scrubber
	Project  *project.Project

	opts    Options
	files   *files.Files
	shell   *shelltool.Shell
	lsp     *lsp.Checker
	toolbox *toolbox.Toolbox
	mcp     servers
	undo    *snapshot.History
	closers []func() error
	// turnStarted is when the latest turn began, in Unix microseconds.
	turnStarted atomic.Int64

	// pluginsChanged, if set, is called when the forge's tools have changed.
	pluginsChanged atomic.Pointer[func()]

	emitMu sync.Mutex
	warned sync.Map

	// refreshMu guards the settings that servers and hooks were last made from.
	refreshMu       sync.Mutex
	applied, hooked *config.Config
	secrets         atomic.Pointer[paths.Secrets]

	mu           sync.Mutex
	provider     llm.Provider
	conversation *orchestrator.Conversation
	level        string
	effort       string
	spent        float64
	// toldMode is the mode that the model last heard of, and news what it has yet to hear.
	toldMode trust.Mode
	news     []string
}

// ConfigError is a fault in settings or flags, as opposed to a failure of the work.
type ConfigError struct{ Err error }

func (e *ConfigError) Error() string { return e.Err.Error() }
func (e *ConfigError) Unwrap() error { return e.Err }

// Open wires everything but the model. The agent must be closed.
func Open(opts Options) (_ *Agent, err error) {
	a := &Agent{Dirs: opts.Dirs, opts: opts, Scrubber: new(vault.Scrubber), Vault: vault.NewStore(opts.Dirs.KeyFile())}
	defer func() {
		if err != nil {
			a.Close()
		}
	}()
	if err := a.SetLevel(opts.Level); err != nil {
		return nil, &ConfigError{err}
	}
	a.Trust = trust.NewStore(a.Dirs.TrustFile(), a.Dirs.Workspace, opts.Trust)
	if a.Settings, err = config.Open(config.Options{Dirs: a.Dirs, Flags: opts.Flags, Trust: a.Trust, Environ: opts.Environ}); err != nil {
		return nil, &ConfigError{err}
	}
	cfg := a.Config()
	a.effort = cfg.Thinking
	a.Scrubber.AddEnviron(cfg.Environ())
	a.Scrubber.Add(cfg.SecretValues...)

	if a.Store, err = a.openStore(opts.NoSave); err != nil {
		return nil, err
	}
	a.onClose(a.Store.Close)
	a.wireUndo()
	a.wireGate(cfg)
	a.wireCoreTools()
	a.wireMCP()
	a.refresh()
	if err := a.wireForge(cfg); err != nil {
		return nil, err
	}
	for _, warning := range a.IdleGuards() {
		a.warner("config")(warning)
	}
	return a, nil
}

func (a *Agent) openStore(inMemory bool) (*store.Store, error) {
	opts := store.Options{Workspace: a.Dirs.Workspace, Scrub: a.Scrubber.Scrub, Notify: a.notifier("store")}
	if !inMemory {
		opts.Path = a.Dirs.Database()
	}
	return store.Open(opts)
}

// Config returns the settings as they are now.
func (a *Agent) Config() *config.Config { return a.Settings.Current() }

// ChildEnv is the environment for a process that the agent starts.
func (a *Agent) ChildEnv() []string {
	cfg := a.Config()
	var keys []string
	for _, p := range cfg.Providers {
		keys = append(keys, p.APIKey)
	}
	return vault.ChildEnv(cfg.Environ(), keys...)
}

// Close ends every process that the agent started.
func (a *Agent) Close() error {
	var err error
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	a.closers = nil
	return err
}

func (a *Agent) onClose(f func() error) { a.closers = append(a.closers, f) }

func (a *Agent) emit(e event.Event) {
	if a.opts.Emit == nil {
		return
	}
	a.emitMu.Lock()
	defer a.emitMu.Unlock()
	a.opts.Emit(e)
}

func (a *Agent) notice(kind, format string, args ...any) {
	a.emit(event.Event{Type: event.Notice, Kind: kind, Text: a.Scrubber.Scrub(fmt.Sprintf(format, args...))})
}

// notifier returns a func that gives a notice.
func (a *Agent) notifier(kind string) func(text string) {
	return func(text string) { a.notice(kind, "%s", text) }
}

// warner is notifier for a standing fault, which is told once.
func (a *Agent) warner(kind string) func(text string) {
	return func(text string) {
		if _, told := a.warned.LoadOrStore(text, true); !told {
			a.notice(kind, "%s", text)
		}
	}
}
