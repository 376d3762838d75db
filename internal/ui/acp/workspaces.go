package acp

import (
	"reflect"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/internal/app"
)

// workspaces holds the workspaces that the editor's sessions have open. Sessions share
// one if they name the same folder and the same MCP servers.
type workspaces struct {
	mu   sync.Mutex
	open []*sharedWorkspace
}

type sharedWorkspace struct {
	*app.Workspace
	opts     app.Options
	sessions int
}

// acquire returns the workspace for opts. The last release closes it.
func (ws *workspaces) acquire(opts app.Options) (_ *app.Workspace, release func() error, _ error) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	i := slices.IndexFunc(ws.open, func(w *sharedWorkspace) bool {
		return w.opts.Dirs == opts.Dirs && reflect.DeepEqual(w.opts.Servers, opts.Servers)
	})
	if i < 0 {
		w, err := app.OpenWorkspace(opts)
		if err != nil {
			return nil, nil, err
		}
		i, ws.open = len(ws.open), append(ws.open, &sharedWorkspace{Workspace: w, opts: opts})
	}
	w := ws.open[i]
	w.sessions++
	return w.Workspace, func() error { return ws.release(w) }, nil
}

func (ws *workspaces) release(w *sharedWorkspace) error {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if w.sessions--; w.sessions > 0 {
		return nil
	}
	ws.open = slices.DeleteFunc(ws.open, func(other *sharedWorkspace) bool { return other == w })
	return w.Close()
}
