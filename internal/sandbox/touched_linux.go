package sandbox

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// watches is true of a command, and of a plugin that runs programs in the workspace.
func (g *pathGuard) watches() bool {
	return g.conn.Namespaces && g.policy.Exec && g.sandbox.readsWorkspace(g.policy)
}

// toWatch chooses among the hidden paths: the workspace's first, and of those the
// nearest to its top. A path inside a hidden folder is out of reach anyway.
func (g *pathGuard) toWatch() []string {
	dirs, hidden := g.sandbox.opts.Dirs, keys(g.covered.hidden)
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

func (v *survey) insideHidden(path string) bool {
	for i := strings.LastIndexByte(path, '/'); i > 0; i = strings.LastIndexByte(path[:i], '/') {
		if _, ok := v.hidden[path[:i]]; ok {
			return true
		}
	}
	return false
}

// poll collects what was touched. Unless again, it ends the watch, as it must
// before the mounts change: a later poll could take away the only one that hides
// a path. The caller holds g.mu.
func (g *pathGuard) poll(again bool) {
	if len(g.watched) == 0 {
		return
	}
	found, err := g.conn.Touched(g.child, g.watched, again)
	g.found = append(g.found, found...)
	if err != nil || !again && !g.ended {
		g.watched = nil
	}
}

func (g *pathGuard) touched() (touched, unwatched []string) {
	if !g.watches() {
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
		g.poll(true)
	}
	touched, g.found = sorted(g.found), nil
	return touched, slices.DeleteFunc(keys(g.covered.hidden), func(path string) bool {
		return !paths.Within(g.sandbox.opts.Dirs.Workspace, path) || slices.Contains(g.watched, path) || slices.Contains(touched, path)
	})
}
