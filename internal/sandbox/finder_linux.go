package sandbox

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// pathFinder finds the secret and protected paths, and tells the guards of running
// processes when those change.
type pathFinder struct {
	mu    sync.Mutex
	index *index
	// rest indexes the rest of the repository, if the workspace is a subfolder of one.
	rest      *index
	changed   chan struct{}
	done      chan struct{}
	followers map[*pathGuard]bool

	// These cache the last slow result of secretsElsewhere.
	slowSecrets paths.Secrets
	slowMatches []string
	slowUntil   time.Time
}

// workspace returns the index, which it builds anew when the deny rules change.
func (f *pathFinder) workspace(opts Options) *index {
	secrets := opts.Secrets()
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.index == nil:
		f.changed, f.done = make(chan struct{}, 1), make(chan struct{})
		go f.notifyFollowers(f.changed, f.done)
	case f.index.secrets.Equal(secrets):
		return f.index
	default:
		f.index.close()
	}
	f.index = newIndex(opts.Dirs, "", secrets, defaultBudget(), f.changed)
	return f.index
}

// secretsInRepository returns the secret paths in the part of the repository that lies
// outside the workspace. In a large repository, only the folders nearest to its top are
// searched.
func (f *pathFinder) secretsInRepository(opts Options) []string {
	above := opts.Dirs.Above()
	if len(above) == 0 {
		return nil
	}
	secrets := f.workspace(opts).secrets
	f.mu.Lock()
	if f.done != nil && (f.rest == nil || f.rest.dirs != above[0] || !f.rest.secrets.Equal(secrets)) {
		if f.rest != nil {
			f.rest.close()
		}
		b := defaultBudget()
		b.entries = limits.RepositoryEntries
		f.rest = newIndex(above[0], opts.Dirs.Workspace, secrets, b, f.changed)
	}
	rest := f.rest
	f.mu.Unlock()
	if rest == nil {
		return nil // the sandbox is closed
	}
	found, _, _ := rest.current()
	return found
}

// secretsElsewhere is [paths.Secrets.Outside]. It reuses a slow result for a while, so
// that a rule such as read(~/**/*.sql) does not walk the home folder for each command.
func (f *pathFinder) secretsElsewhere(secrets paths.Secrets) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	start := time.Now()
	if start.Before(f.slowUntil) && f.slowSecrets.Equal(secrets) {
		return slices.Clone(f.slowMatches)
	}
	matches := secrets.Outside()
	if time.Since(start) > limits.SlowGlob {
		f.slowSecrets, f.slowMatches, f.slowUntil = secrets, slices.Clone(matches), time.Now().Add(limits.SlowGlobReuse)
	}
	return matches
}

func (f *pathFinder) notifyFollowers(changed, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-changed:
		}
		f.mu.Lock()
		guards := slices.Collect(maps.Keys(f.followers))
		f.mu.Unlock()
		for _, g := range guards {
			g.catchUp()
		}
	}
}

func (f *pathFinder) setFollowing(g *pathGuard, on bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !on {
		delete(f.followers, g)
		return
	}
	if f.followers == nil {
		f.followers = map[*pathGuard]bool{}
	}
	f.followers[g] = true
}

// close keeps the closed index, so that a late caller does not build another.
func (f *pathFinder) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.done != nil {
		close(f.done)
		f.done = nil
		f.index.close()
		if f.rest != nil {
			f.rest.close()
		}
	}
}
