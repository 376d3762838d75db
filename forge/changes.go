package forge

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/forge/internal/changes"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/plugin"
)

// changeWatch finds the files that one call of a plugin changes. It takes its snapshot
// of the workspace only once the call is able to write.
type changeWatch struct {
	forge *Forge
	// inner is set for a plugin that another calls. The outer call reports for both.
	inner  bool
	once   sync.Once
	before *changes.Snapshot
}

func (f *Forge) watchChanges(ctx context.Context, v *plugin.Version) *changeWatch {
	w := &changeWatch{forge: f, inner: callerOf(ctx).plugin}
	if v.Allow.Has("write") {
		w.start(ctx)
	}
	return w
}

func (w *changeWatch) start(ctx context.Context) {
	if !w.inner {
		w.once.Do(func() { w.before = w.forge.changes.Snapshot(ctx) })
	}
}

// wrap returns an invoker that starts the watch before the first host.Call that may
// write.
func (w *changeWatch) wrap(next engine.Invoker) engine.Invoker {
	return func(ctx context.Context, name string, args json.RawMessage) (string, error) {
		tool, _ := w.forge.opts.Registry.Lookup(name) // an unknown tool may be about to load, so it counts as writing
		if !tool.Parallel || slices.Contains([]string{"command", "delegate"}, tool.Kind) {
			w.start(ctx)
		}
		return next(ctx, name, args)
	}
}

// finish also works after an interrupt, when it matters most what was changed.
func (w *changeWatch) finish(ctx context.Context) changes.Report {
	if w.before == nil {
		return changes.Report{}
	}
	return w.before.Since(context.WithoutCancel(ctx))
}
