package app

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mentask-go/mentask/internal/builtin/hooks"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/tools"
)

// settings are a workspace's settings, and what has been made from them.
type settings struct {
	live *config.Live
	// last is what the files said when they were last looked at.
	last    atomic.Pointer[config.Config]
	secrets atomic.Pointer[paths.Secrets]

	// mu guards applied and hooked: the settings that the servers and the hooks
	// were last made from.
	mu              sync.Mutex
	applied, hooked *config.Config
}

// Config looks at the files, and returns the settings as they are now.
func (w *Workspace) Config() *config.Config { return w.settings.live.Current() }

// config returns the settings as they were at the start of the latest step or
// call. It looks at no file.
func (w *Workspace) config() *config.Config { return w.settings.last.Load() }

// refresh puts in force the settings and approvals that have changed. It runs
// once a step. A tool call runs reread before its look-up, and apply before the gate.
func (w *Workspace) refresh() *config.Config {
	w.reread()
	return w.apply()
}

// reread looks at the files, and updates the hooks.
func (w *Workspace) reread() {
	w.settings.mu.Lock()
	defer w.settings.mu.Unlock()
	cfg := w.Config()
	w.settings.last.Store(cfg)
	if cfg != w.settings.hooked {
		w.settings.hooked = cfg
		w.registry.Set("hooks", nil, w.commandHooks(cfg))
	}
}

// apply updates the modes, secrets and servers. A call does this only after its
// tool is looked up, so that the tool of a server that lost its approval can say so.
func (w *Workspace) apply() *config.Config {
	w.settings.mu.Lock()
	defer w.settings.mu.Unlock()
	cfg := w.config()
	if err := w.settings.live.TakeFault(); err != nil {
		w.announce("config", "%v", err)
	}
	if cfg == w.settings.applied {
		return cfg
	}
	w.applyTrust(w.settings.applied, cfg)
	w.settings.applied = cfg
	w.settings.secrets.Store(new(cfg.Secrets()))
	w.scrubber.Add(cfg.SecretValues...)
	for _, warning := range cfg.Warnings {
		w.warnAll("config")(warning)
	}
	w.applyServers()
	return cfg
}

func (w *Workspace) commandHooks(cfg *config.Config) []tools.Hook {
	list := make([]tools.Hook, len(cfg.Hooks))
	for i, h := range cfg.Hooks {
		command := hooks.Command{Line: h.Command, Dir: h.Dir, Env: w.ChildEnv(), Timeout: h.Timeout}
		list[i] = tools.Hook{
			Name: hookName(h), Event: h.Event, Match: h.Match,
			Run: func(ctx context.Context, in tools.HookInput) (tools.HookOutput, error) {
				if ok, err := w.hookMayRun(h); !ok {
					return tools.HookOutput{}, err
				}
				return command.Run(ctx, in)
			},
		}
	}
	return list
}

// hookName reaches the model, so it leaves out a command that is more than a
// script's name: that may hold a token, or the very words that it keeps out.
func hookName(h config.Hook) string {
	if len(strings.Fields(h.Command)) > 2 || strings.ContainsAny(h.Command, `"'=`) {
		return "at " + h.Origin
	}
	return h.Command + " (" + h.Origin + ")"
}
