package app

import (
	"context"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/config"
)

// wireForge comes after the command hooks are set, which so run before a plugin's.
func (a *Agent) wireForge(cfg *config.Config) (err error) {
	a.Forge, err = forge.New(forge.Options{
		Dirs: a.Dirs, Sandbox: a.Sandbox, Registry: a.Registry, Trust: a.Trust, Getenv: cfg.Getenv,
		Timeout: cfg.Plugins.Timeout, InterpretOnly: !cfg.Plugins.Native,
		MemoryBytes: cfg.Plugins.MemoryBytes, OutputBytes: cfg.Plugins.OutputBytes, SourceBytes: cfg.Plugins.SourceBytes,
		Notify: func(e event.Event) { a.notice(e.Kind, "%s", e.Text) },
		Changed: func() {
			if changed := a.pluginsChanged.Load(); changed != nil {
				(*changed)()
			}
		},
	})
	if err != nil {
		return err
	}
	a.onClose(a.Forge.Close)
	if a.opts.Interactive {
		a.watchPlugins()
	}
	return nil
}

func (a *Agent) watchPlugins() {
	if err := a.Forge.Watch(); err != nil {
		a.notice("plugin", "%v; changes are still picked up at the next call", err)
	}
}

// RunPlugin is [forge.Forge.Run] with the books kept as for [Agent.Call].
func (a *Agent) RunPlugin(ctx context.Context, target string, opts forge.RunOptions) (out forge.Outcome) {
	a.refresh()
	opts.Emit = func(e event.Event) { a.count(e); a.emit(e) }
	a.undoable("plugins run "+target, func() { out = a.Forge.Run(ctx, target, opts) })
	return out
}
