// Package app wires the parts together. A [Workspace] holds what all
// conversations in a folder share, and a [Session] what belongs to one of them.
// Commands and front ends call their methods; the root package is their public face.
package app

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/builtin/files"
	"github.com/mentask-go/mentask/internal/builtin/lsp"
	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/builtin/shelltool"
	"github.com/mentask-go/mentask/internal/builtin/toolbox"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/mcp"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Options configure a [Workspace]. Only Dirs is required.
type Options struct {
	Dirs  paths.Dirs
	Flags config.Flags
	// Environ is the process's own environment if nil.
	Environ []string
	// Trust treats the folder as trusted until the workspace is closed.
	Trust bool
	// NoSave keeps conversations, usage and counts in memory.
	NoSave bool
	// Interactive is set for a front end that lives long and must not wait.
	Interactive bool
	// Debug gets each request, scrubbed.
	Debug io.Writer
	// Capture is a folder that gets the body of each request, scrubbed.
	Capture string
	// Servers are MCP servers beside those of the settings. Their Env is added to
	// that of the workspace's other child processes.
	Servers []mcp.Server
	// Version is the program's, as its peers are told it.
	Version string

	// Session configures the session that [Open] starts.
	Session SessionOptions

	// network lets a test stand in for the internet.
	network proxy.Dialer
}

// Workspace is one folder with its settings, trust, sandbox, tools, servers and
// store. It is safe for concurrent use.
type Workspace struct {
	opts     Options
	dirs     paths.Dirs
	trust    *trust.Store
	forge    *forge.Forge
	registry *tools.Registry
	store    *store.Store
	sandbox  *sandbox.Sandbox
	vault    *vault.Store
	scrubber *vault.Scrubber
	project  *project.Project
	files    *files.Files
	shell    *shelltool.Shell
	lsp      *lsp.Checker
	toolbox  *toolbox.Toolbox
	mcp      servers
	settings settings
	sessions sessions
	activity activity

	// pluginsChanged, if set, is called when the forge's tools have changed.
	pluginsChanged atomic.Pointer[func()]

	closers []func() error
	closing sync.Once
}

// ConfigError is a fault in settings or flags, as opposed to a failure of the work.
type ConfigError struct{ Err error }

func (e *ConfigError) Error() string { return e.Err.Error() }
func (e *ConfigError) Unwrap() error { return e.Err }

// Open opens a workspace for a program that needs one session. That session also
// takes the calls that name none, and closing it closes the workspace.
func Open(opts Options) (*Session, error) {
	w, err := OpenWorkspace(opts)
	if err != nil {
		return nil, err
	}
	s, err := w.NewSession(opts.Session)
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	w.sessions.setOnly(s)
	return s, nil
}

// OpenWorkspace wires what sessions share. The workspace must be closed.
func OpenWorkspace(opts Options) (*Workspace, error) {
	w := &Workspace{opts: opts, dirs: opts.Dirs, scrubber: new(vault.Scrubber), vault: vault.NewStore(opts.Dirs.KeyFile())}
	if err := w.wire(); err != nil {
		w.Close()
		if emit := opts.Session.Emit; emit != nil {
			for _, notice := range w.sessions.takeUndelivered() { // they may say why
				emit(notice)
			}
		}
		return nil, err
	}
	return w, nil
}

func (w *Workspace) wire() (err error) {
	w.trust = trust.NewStore(w.dirs.TrustFile(), w.dirs.Workspace, w.opts.Trust)
	if w.settings.live, err = config.Open(config.Options{Dirs: w.dirs, Flags: w.opts.Flags, Trust: w.trust, Environ: w.opts.Environ}); err != nil {
		return &ConfigError{err}
	}
	cfg := w.Config()
	w.settings.last.Store(cfg)
	w.scrubber.AddEnviron(cfg.Environ())
	w.scrubber.Add(cfg.SecretValues...)

	if w.store, err = w.openStore(w.opts.NoSave); err != nil {
		return err
	}
	w.onClose(w.store.Close)
	w.wireRegistry()
	w.wireCoreTools()
	w.wireMCP()
	w.refresh()
	if err := w.wireForge(cfg); err != nil {
		return err
	}
	w.wireGraph()
	for _, warning := range w.IdleGuards() {
		w.warnAll("config")(warning)
	}
	return nil
}

func (w *Workspace) openStore(inMemory bool) (*store.Store, error) {
	opts := store.Options{Workspace: w.dirs.Workspace, Scrub: w.Scrub, Notify: func(text string) { w.announce("store", "%s", text) }}
	if !inMemory {
		opts.Path = w.dirs.Database()
	}
	return store.Open(opts)
}

// Close closes the open sessions, and ends every process that the workspace started.
func (w *Workspace) Close() (err error) {
	w.closing.Do(func() {
		for _, s := range w.sessions.list() {
			err = errors.Join(err, s.end())
		}
		for _, closer := range slices.Backward(w.closers) {
			err = errors.Join(err, closer())
		}
	})
	return err
}

func (w *Workspace) onClose(f func() error) { w.closers = append(w.closers, f) }

// ChildEnv is the environment for a process that the workspace starts.
func (w *Workspace) ChildEnv() []string {
	cfg := w.config()
	var keys []string
	for _, p := range cfg.Providers {
		keys = append(keys, p.APIKey)
	}
	return vault.ChildEnv(cfg.Environ(), keys...)
}

// Scrub removes secret values from text.
func (w *Workspace) Scrub(text string) string { return w.scrubber.Scrub(text) }

// Dirs are the workspace's folder and mentask's own.
func (w *Workspace) Dirs() paths.Dirs { return w.dirs }

// Forge holds the plugins.
func (w *Workspace) Forge() *forge.Forge { return w.forge }

// Registry holds the tools and hooks.
func (w *Workspace) Registry() *tools.Registry { return w.registry }

// Store is the database of conversations, usage and counts.
func (w *Workspace) Store() *store.Store { return w.store }

// Project holds the instructions, skills and notes.
func (w *Workspace) Project() *project.Project { return w.project }

// Vault keeps keys and logins.
func (w *Workspace) Vault() *vault.Store { return w.vault }

// Scrubber knows the secret values, and can be told more.
func (w *Workspace) Scrubber() *vault.Scrubber { return w.scrubber }

// SandboxStatus says what the kernel can enforce here.
func (w *Workspace) SandboxStatus() sandbox.Status { return w.sandbox.Status() }

// Rules are the permission rules of the settings, then those saved by "always".
func (w *Workspace) Rules() []trust.Rule { return slices.Concat(w.Config().Rules, w.trust.Rules()) }
