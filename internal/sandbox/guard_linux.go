package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/sandbox/helper"
)

// pathGuard is the guard of one process on Linux.
type pathGuard struct {
	sandbox  *Sandbox
	conn     *helper.Conn
	child    *helper.Child
	policy   Policy
	opened   Opened
	writable []string
	// When the process has ended, gone is closed and running is cancelled. Then done is
	// closed, once the guard has cleaned up.
	running context.Context
	gone    <-chan struct{}
	done    chan struct{}
	// absentGitSettings are the settings that a writable .git lacked at the start. The
	// process may not create them.
	absentGitSettings []string

	mu sync.Mutex
	// covered are the restrictions that the process's mounts enforce.
	covered *restrictions
	// known holds the protected paths that the process cannot have made.
	known           *restrictions
	detached, ended bool
	// watched are the hidden paths that the helper watches, and touchedPaths those that
	// it has reported and touched has not returned yet.
	watched, touchedPaths []string
	// sockets says, by inode, which listening sockets are the process's own.
	sockets        map[string]bool
	stopPublishing []func()
}

// begin adds to r the paths to hide and protect within the folders that r opens.
func (g *pathGuard) begin(r *helper.Request) {
	dirs := g.sandbox.opts.Dirs
	for _, own := range []string{dirs.Config, dirs.Data, dirs.Cache} {
		// In a workspace that holds our folders, they must exist to be protected.
		if withinAny(g.writable, own) {
			_ = os.MkdirAll(own, 0o700) // if we cannot make it, nor can the process
		}
	}
	g.covered = g.sandbox.findRestrictions(g.opened, g.policy, g.writable)
	g.known = g.covered
	r.Hidden, r.Protected = sortedPaths(g.covered.hidden), sortedPaths(g.covered.protected)
	if g.conn.Namespaces {
		r.Pinned = g.covered.pinned(g.writable)
		if g.policy.Exec && g.sandbox.readsWorkspace(g.policy) && len(g.opened.Repositories) == 0 {
			r.Replaced = g.sandbox.gitIndex.replacement(dirs, r.Hidden)
		}
		if g.watchesSecrets() {
			g.watched = g.pathsToWatch()
			r.Watched = g.watched
		}
	}
	g.absentGitSettings = slices.DeleteFunc(g.opened.gitSettings(), func(path string) bool { return identify(path).exists() })
}

func (g *pathGuard) follow() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended && g.conn.Namespaces && g.sandbox.readsWorkspace(g.policy) {
		g.sandbox.finder.setFollowing(g, true)
	}
}

func (g *pathGuard) detach() {
	g.mu.Lock()
	g.detached = true
	g.mu.Unlock()
	g.follow()
	g.catchUp()
}

func (g *pathGuard) end() {
	g.mu.Lock()
	defer g.mu.Unlock()
	defer close(g.done)
	g.ended = true
	for _, stop := range g.stopPublishing {
		stop()
	}
	g.collectTouched(false)
	g.sandbox.finder.setFollowing(g, false)
	if g.child.Mounts != nil {
		g.child.Mounts.Close()
	}
}

// catchUp covers what has just appeared.
func (g *pathGuard) catchUp() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended {
		_ = g.cover() // tried again, and reported, by the next refresh
	}
}

func (g *pathGuard) refresh() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ended {
		return errors.New("the process has ended")
	}
	if err := g.cover(); err != nil {
		return err
	}
	g.known = g.covered
	return nil
}

// cover compares identities and not only names, because a mount goes away when
// an editor replaces the file under it.
func (g *pathGuard) cover() error {
	now := g.sandbox.findRestrictions(g.opened, g.policy, g.writable)
	same := maps.Equal(now.hidden, g.covered.hidden)
	if !g.conn.Namespaces {
		// Landlock's rules name the neighbours of each secret, and cannot be changed.
		if !same || len(now.hidden) > 0 && now.creations != g.covered.creations {
			return errors.New("the workspace has changed since the process was confined")
		}
	} else if !same || !maps.Equal(now.protected, g.covered.protected) {
		g.collectTouched(false)
		if err := g.conn.Cover(g.child, sortedPaths(now.protected), sortedPaths(now.hidden)); err != nil {
			return err
		}
	}
	g.covered = now
	return nil
}

func (g *pathGuard) sweep() error {
	if !g.policy.Write || g.policy.Discard {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	s, now := g.sandbox, &restrictions{protected: map[string]identity{}}
	dirs := s.opts.Dirs
	if s.readsWorkspace(g.policy) {
		_, found, _ := s.finder.workspace(s.opts).current()
		now.protectNamed(dirs, found, g.writable)
	}
	var notes []string
	for _, path := range sortedUnique(slices.Concat(now.named, g.known.danglingTargets, g.absentGitSettings)) {
		if id := identify(path); !id.exists() || g.isKnown(path, id) || slices.Contains(g.opened.gitDirs(), path) || s.isHarmlessRepository(path) {
			continue
		}
		if g.detached && !slices.Contains(g.absentGitSettings, path) {
			notes = append(notes, fmt.Sprintf("the protected path %s appeared while the job ran; if the job made it, tell the user", dirs.Show(path)))
		} else if to, err := setAside(path, dirs.SetAside()); err != nil {
			notes = append(notes, fmt.Sprintf("%s is protected and may not be created in the sandbox, and it could not be moved away: %v", dirs.Show(path), err))
		} else {
			notes = append(notes, fmt.Sprintf("%s is protected and may not be created in the sandbox, so it was moved to %s", dirs.Show(path), dirs.Show(to)))
			delete(now.protected, path)
		}
	}
	g.known = now
	if len(notes) == 0 {
		return nil
	}
	return errors.New(strings.Join(notes, "; "))
}

// isKnown reports whether a protected path existed before. That includes a known name
// with a new file, which an editor saved, and a known file under a new name, whose
// folder the user moved.
func (g *pathGuard) isKnown(path string, id identity) bool {
	for name, known := range g.known.protected {
		if name == path || known.device == id.device && known.inode == id.inode && identify(name).inode != id.inode {
			return true
		}
	}
	return false
}

// setAside moves path into dir, or else renames it in place. It never deletes, since the
// user may have made the path at that very moment.
func setAside(path, dir string) (to string, err error) {
	suffix := ".blocked-" + strings.ToLower(rand.Text()[:6])
	to = filepath.Join(dir, filepath.Base(path)+suffix)
	if os.MkdirAll(dir, 0o700) == nil && os.Rename(path, to) == nil {
		return to, nil
	}
	// The workspace is on another disk, or the process made the folder read-only.
	if info, err := os.Stat(filepath.Dir(path)); err == nil && info.Mode()&0o200 == 0 {
		_ = os.Chmod(filepath.Dir(path), info.Mode()|0o200) // the rename says if that failed
	}
	return path + suffix, os.Rename(path, path+suffix)
}
