package app

import (
	"context"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/hooks"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/tools"
)

// refresh applies settings and approvals that changed while the agent runs. It
// is called before each request and each call.
func (a *Agent) refresh() {
	a.refreshMu.Lock()
	defer a.refreshMu.Unlock()
	cfg := a.Config()
	if err := a.Settings.TakeFault(); err != nil {
		a.notice("config", "%v", err)
	}
	if cfg == a.applied {
		return
	}
	a.applyTrust(a.applied, cfg)
	a.applied = cfg
	a.secrets.Store(new(cfg.Secrets()))
	a.Scrubber.Add(cfg.SecretValues...)
	for _, warning := range cfg.Warnings {
		a.warner("config")(warning)
	}
	a.applyHooks(cfg)
	a.applyServers()
}

// refreshHooks is the part of refresh that comes before a tool is looked up. The
// rest waits, so that the tool of a server that lost its approval can still say so.
func (a *Agent) refreshHooks() {
	a.refreshMu.Lock()
	defer a.refreshMu.Unlock()
	a.applyHooks(a.Config())
}

func (a *Agent) applyHooks(cfg *config.Config) {
	if cfg != a.hooked {
		a.hooked = cfg
		a.Registry.Set("hooks", nil, a.commandHooks(cfg))
	}
}

func (a *Agent) commandHooks(cfg *config.Config) []tools.Hook {
	list := make([]tools.Hook, len(cfg.Hooks))
	for i, h := range cfg.Hooks {
		command := hooks.Command{Line: h.Command, Env: a.ChildEnv(), Timeout: h.Timeout}
		list[i] = tools.Hook{
			Name: hookName(h), Event: h.Event, Match: h.Match,
			Run: func(ctx context.Context, in tools.HookInput) (tools.HookOutput, error) {
				if ok, err := a.mayLaunch(h); !ok {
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
