package sandbox

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// watchesSecrets is true for a command, and for a plugin that runs programs in the
// workspace.
func (g *pathGuard) watchesSecrets() bool {
	return g.conn.Namespaces && g.policy.Exec && g.sandbox.readsWorkspace(g.policy)
}

// pathsToWatch chooses a limited number of the hidden paths: those of the workspace
// first, and the shallowest of those first. It skips a path inside a hidden folder,
// which cannot be reached.
func (g *pathGuard) pathsToWatch() []string {
	dirs, hidden := g.sandbox.opts.Dirs, sortedPaths(g.covered.hidden)
	list := slices.DeleteFunc(hidden, func(path string) bool {
		return paths.Within(dirs.Data, path) || g.covered.insideHidden(path)
	})
	distance := func(path string) int {
		if !paths.Within(dirs.Workspace, path) {
			return limits.PathBytes
		}
		return strings.Count(path, "/")
	}
	slices.SortStableFunc(list, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return list[:min(len(list), limits.WatchedSecrets)]
}

// collectTouched asks the helper which watched paths were touched. Unless again is set
// it also ends the watch. That must happen before the mounts change, or a later call
// could remove the only mount that hides a path. The caller holds g.mu.
func (g *pathGuard) collectTouched(again bool) {
	if len(g.watched) == 0 {
		return
	}
	found, err := g.conn.Touched(g.child, g.watched, again)
	g.touchedPaths = append(g.touchedPaths, found...)
	if err != nil || !again && !g.ended {
		g.watched = nil
	}
}

func (g *pathGuard) touched() (touched, unwatched []string) {
	if !g.watchesSecrets() {
		return nil, nil
	}
	select {
	case <-g.gone:
		<-g.done
	default:
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended {
		g.collectTouched(true)
	}
	touched, g.touchedPaths = sortedUnique(g.touchedPaths), nil
	return touched, slices.DeleteFunc(sortedPaths(g.covered.hidden), func(path string) bool {
		return !paths.Within(g.sandbox.opts.Dirs.Workspace, path) || slices.Contains(g.watched, path) || slices.Contains(touched, path)
	})
}
