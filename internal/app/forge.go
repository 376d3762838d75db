package app

import (
	"context"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/config"
)

// wireForge comes after the command hooks are set, so that those run before a plugin's.
func (w *Workspace) wireForge(cfg *config.Config) (err error) {
	w.registry.Set(keepOwner, nil, nil)
	w.forge, err = forge.New(forge.Options{
		Dirs: w.dirs, Sandbox: w.sandbox, //nolint:staticcheck // deprecated for other modules, which cannot name these types
		Registry: w.registry, Trust: w.trust, Getenv: cfg.Getenv,
		Timeout: cfg.Plugins.Timeout, InterpretOnly: !cfg.Plugins.Native,
		MemoryBytes: cfg.Plugins.MemoryBytes, OutputBytes: cfg.Plugins.OutputBytes, SourceBytes: cfg.Plugins.SourceBytes,
		Notify: func(e event.Event) { w.announce(e.Kind, "%s", e.Text) },
		Ask:    w.askModel, Attach: w.saveAttachment,
		Changed: func() {
			if changed := w.pluginsChanged.Load(); changed != nil {
				(*changed)()
			}
		},
	})
	if err != nil {
		return err
	}
	w.onClose(w.forge.Close)
	w.wireKeep()
	if w.opts.Interactive {
		w.watchPlugins()
	}
	return nil
}

func (w *Workspace) watchPlugins() {
	if err := w.forge.Watch(); err != nil {
		w.announce("plugin", "%v; changes are still picked up at the next call", err)
	}
}

// RunPlugin is [forge.Forge.Run] with counts and undo as for [Session.Call].
func (s *Session) RunPlugin(ctx context.Context, target string, opts forge.RunOptions) (out forge.Outcome) {
	s.refresh()
	opts.Emit = func(e event.Event) { s.count(e); s.emit(e) }
	s.undoable("plugins run "+target, func() { out = s.forge.Run(ctx, target, opts) })
	return out
}
