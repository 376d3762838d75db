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
	// running ends with the process, and gone is closed then. Done follows, once
	// the guard has let go of it.
	running context.Context
	gone    <-chan struct{}
	done    chan struct{}
	// absentGitSettings must stay absent from a .git that is writable.
	absentGitSettings []string

	mu sync.Mutex
	// covered is what its mounts were made for.
	covered *survey
	// known holds the protected paths that it cannot have made.
	known           *survey
	detached, ended bool
	// watched are the hidden paths of which the helper can say whether they were
	// touched, and found those that were.
	watched, found []string
	// sockets says, by inode, which listening sockets are the process's own.
	sockets   map[string]bool
	published []func()
}

// begin adds to r what must be closed within the folders that r opens.
func (g *pathGuard) begin(r *helper.Request) {
	dirs := g.sandbox.opts.Dirs
	for _, own := range []string{dirs.Config, dirs.Data, dirs.Cache} {
		// In a workspace that holds our folders, they must exist to be protected.
		if withinAny(g.writable, own) {
			_ = os.MkdirAll(own, 0o700) // if we cannot make it, nor can the process
		}
	}
	g.covered = g.sandbox.surveyFor(g.opened, g.policy, g.writable)
	g.known = g.covered
	r.Hidden, r.Protected = keys(g.covered.hidden), keys(g.covered.protected)
	if g.conn.Namespaces {
		r.Pinned = g.covered.pinned(g.writable)
		if g.policy.Exec && g.sandbox.readsWorkspace(g.policy) && len(g.opened.Repositories) == 0 {
			r.Replaced = g.sandbox.gitIndex.replacement(dirs, r.Hidden)
		}
		if g.watches() {
			g.watched = g.toWatch()
			r.Watched = g.watched
		}
	}
	g.absentGitSettings = slices.DeleteFunc(g.opened.gitSettings(), func(path string) bool { return identify(path).exists() })
}

func keys(set map[string]identity) []string { return slices.Sorted(maps.Keys(set)) }

func (g *pathGuard) follow() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended && g.conn.Namespaces && g.sandbox.readsWorkspace(g.policy) {
		g.sandbox.surveyor.setFollowing(g, true)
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
	for _, stop := range g.published {
		stop()
	}
	g.poll(false)
	g.sandbox.surveyor.setFollowing(g, false)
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
	now := g.sandbox.surveyFor(g.opened, g.policy, g.writable)
	same := maps.Equal(now.hidden, g.covered.hidden)
	if !g.conn.Namespaces {
		// Landlock's rules name the neighbours of each secret, and cannot be changed.
		if !same || len(now.hidden) > 0 && now.creations != g.covered.creations {
			return errors.New("the workspace has changed since the process was confined")
		}
	} else if !same || !maps.Equal(now.protected, g.covered.protected) {
		g.poll(false)
		if err := g.conn.Cover(g.child, keys(now.protected), keys(now.hidden)); err != nil {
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
	s, now := g.sandbox, &survey{protected: map[string]identity{}}
	dirs := s.opts.Dirs
	if s.readsWorkspace(g.policy) {
		_, found, _ := s.surveyor.workspace(s.opts).current()
		now.protectNamed(dirs, found, g.writable)
	}
	var notes []string
	for _, path := range sorted(slices.Concat(now.named, g.known.awaited, g.absentGitSettings)) {
		if id := identify(path); !id.exists() || g.knows(path, id) || slices.Contains(g.opened.gitDirs(), path) || s.isHarmlessRepository(path) {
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

// knows is true for a known name with a new file, which an editor saved, and
// for a known file under a new name, whose folder the user moved.
func (g *pathGuard) knows(path string, id identity) bool {
	for name, known := range g.known.protected {
		if name == path || known.device == id.device && known.inode == id.inode && identify(name).inode != id.inode {
			return true
		}
	}
	return false
}

// setAside never deletes, since the user may have made the path at that very moment.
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
