package sandbox

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// surveyor finds the secret and protected paths, and tells the guards that
// follow it when those change.
type surveyor struct {
	mu    sync.Mutex
	index *index
	// rest follows the repository around a workspace that is one of its subfolders.
	rest      *index
	changed   chan struct{}
	done      chan struct{}
	followers map[*pathGuard]bool

	slowSecrets paths.Secrets
	slowMatches []string
	slowUntil   time.Time
}

// workspace returns the index, which it builds anew when the deny rules change.
func (v *surveyor) workspace(opts Options) *index {
	secrets := opts.Secrets()
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case v.index == nil:
		v.changed, v.done = make(chan struct{}, 1), make(chan struct{})
		go v.inform(v.changed, v.done)
	case v.index.secrets.Equal(secrets):
		return v.index
	default:
		v.index.close()
	}
	v.index = newIndex(opts.Dirs, "", secrets, defaultBudget(), v.changed)
	return v.index
}

// beside returns the secret paths in the part of the repository that lies outside
// the workspace. In a large one, the folders nearest to its top are searched.
func (v *surveyor) beside(opts Options) []string {
	above := opts.Dirs.Above()
	if len(above) == 0 {
		return nil
	}
	secrets := v.workspace(opts).secrets
	v.mu.Lock()
	if v.done != nil && (v.rest == nil || v.rest.dirs != above[0] || !v.rest.secrets.Equal(secrets)) {
		if v.rest != nil {
			v.rest.close()
		}
		b := defaultBudget()
		b.entries = limits.RepositoryEntries
		v.rest = newIndex(above[0], opts.Dirs.Workspace, secrets, b, v.changed)
	}
	rest := v.rest
	v.mu.Unlock()
	if rest == nil {
		return nil // the sandbox is closed
	}
	found, _, _ := rest.current()
	return found
}

func (v *surveyor) inform(changed, done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-changed:
		}
		v.mu.Lock()
		guards := slices.Collect(maps.Keys(v.followers))
		v.mu.Unlock()
		for _, g := range guards {
			g.catchUp()
		}
	}
}

func (v *surveyor) setFollowing(g *pathGuard, on bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !on {
		delete(v.followers, g)
		return
	}
	if v.followers == nil {
		v.followers = map[*pathGuard]bool{}
	}
	v.followers[g] = true
}

// outside spares each command a rule such as read(~/**/*.sql), which walks the home.
func (v *surveyor) outside(secrets paths.Secrets) []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	start := time.Now()
	if start.Before(v.slowUntil) && v.slowSecrets.Equal(secrets) {
		return slices.Clone(v.slowMatches)
	}
	matches := secrets.Outside()
	if time.Since(start) > limits.SlowGlob {
		v.slowSecrets, v.slowMatches, v.slowUntil = secrets, slices.Clone(matches), time.Now().Add(limits.SlowGlobReuse)
	}
	return matches
}

// close keeps the closed index, so that a late caller does not build another.
func (v *surveyor) close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.done != nil {
		close(v.done)
		v.done = nil
		v.index.close()
		if v.rest != nil {
			v.rest.close()
		}
	}
}

// identity tells a file from another that took its name. It is zero for none.
type identity struct {
	device, inode uint64
	changed       int64
	mode          uint32
}

func identify(path string) identity {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return identity{}
	}
	return identity{st.Dev, st.Ino, st.Ctim.Nano(), st.Mode}
}

func (id identity) exists() bool { return id.mode != 0 }

func (id identity) is(fileType uint32) bool { return id.mode&unix.S_IFMT == fileType }

// canonical is paths.Real, in two system calls where there is no link on the way.
func canonical(path string) string {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return paths.Real("/", path)
	}
	unix.Close(fd)
	return filepath.Clean(path)
}

// survey holds the existing paths that one process must not open or change. No
// folder on the way to them is a link.
type survey struct {
	hidden, protected map[string]identity
	// named are those of protected that are so by their own name, and not
	// because something else leads to them.
	named []string
	// awaited are the places to which protected links lead in vain.
	awaited   []string
	creations int
}

func (s *Sandbox) readsWorkspace(p Policy) bool {
	workspace := s.opts.Dirs.Workspace
	return p.Read && (paths.Within(workspace, p.Root) || paths.Within(p.Root, workspace))
}

func (s *Sandbox) survey(p Policy, writable []string) *survey {
	v := &survey{hidden: map[string]identity{}, protected: map[string]identity{}}
	if !p.Read && !p.Exec {
		return v
	}
	secrets, dirs := s.opts.Secrets(), s.opts.Dirs
	var hidden, protected []string
	if s.readsWorkspace(p) {
		hidden, protected, v.creations = s.surveyor.workspace(s.opts).current()
	}
	for _, path := range slices.Concat(hidden, s.surveyor.beside(s.opts), s.surveyor.outside(secrets)) {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			v.hideIfLocked(path, err, p.Root)
		case info.Mode()&os.ModeDevice != 0, info.IsDir() && identify(path).is(unix.S_IFLNK) && !secrets.MatchEntry(path, true):
			// A link named .env may lead to /dev/null, or to a Python environment.
		default:
			v.hide(canonical(path), p.Root)
		}
	}
	v.hideData(dirs.Data, p.Root)
	for _, path := range protected {
		_, err := os.Lstat(path)
		v.hideIfLocked(path, err, p.Root)
	}
	if len(writable) > 0 {
		v.protectNamed(dirs, protected, writable)
		fixed := dirs.Protected()
		if s.opts.Protected != nil {
			fixed = append(fixed, s.opts.Protected()...)
		}
		for _, path := range fixed {
			if _, done := v.protected[path]; !done {
				v.protect(path, writable)
			}
		}
	}
	return v
}

// hide spares the root: a scratch folder is ours, and the workspace the user's choice.
func (v *survey) hide(path, root string) {
	if !paths.Within(path, root) {
		v.hidden[path] = identify(path)
	}
}

// hideData hides mentask's data folder, which holds conversations, approvals and
// tokens. It is hidden whole, so that a file made later is hidden too. If the root
// lies inside it, all that is not on the way to the root is hidden.
func (v *survey) hideData(dir, root string) {
	if !paths.Within(dir, root) {
		v.hideOwn(dir)
		return
	}
	if dir == root {
		return
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed cannot be read
	for _, e := range entries {
		if path := filepath.Join(dir, e.Name()); paths.Within(path, root) {
			v.hideData(path, root)
		} else {
			v.hide(path, root)
		}
	}
}

// hideOwn hides one of mentask's folders, with whatever is saved there later.
func (v *survey) hideOwn(dir string) {
	if !identify(dir).exists() {
		_ = os.MkdirAll(dir, 0o700) // if it cannot be made, it will hold nothing
	}
	// Its identity is left out, since that changes with every entry.
	v.hidden[canonical(dir)] = identity{}
}

// hideIfLocked hides the folder whose mode keeps us from path. A process could
// have locked it, meaning to unlock it once the path is no longer covered.
func (v *survey) hideIfLocked(path string, err error, root string) {
	if !errors.Is(err, fs.ErrPermission) {
		return
	}
	for path = canonical(path); paths.Within(root, path) && path != root; path = filepath.Dir(path) {
		if identify(path).exists() {
			v.hide(path, root)
			return
		}
	}
}

// protectNamed takes what the index found, and asks for the workspace's settings
// by name, so that they are also found where .mentask is a link.
func (v *survey) protectNamed(dirs paths.Dirs, found, writable []string) {
	for _, path := range sorted(slices.Concat(found, dirs.ProjectMCP(), []string{dirs.Project("config.toml")})) {
		if isGitMarker(dirs, path) {
			continue
		}
		if path = v.protect(path, writable); path != "" {
			v.named = append(v.named, path)
		}
	}
}

// protect also covers what path leads to, as a link or as a .git file. It
// returns the place of path itself, if that exists and could be changed.
func (v *survey) protect(path string, writable []string) string {
	id := identify(path)
	if !id.exists() {
		return ""
	}
	path = filepath.Join(canonical(filepath.Dir(path)), filepath.Base(path))
	target := gitDirOf(path)
	if id.is(unix.S_IFLNK) {
		target = canonical(path)
	}
	if withinAny(writable, target) {
		if id := identify(target); id.exists() {
			v.protected[target] = id
		} else {
			v.awaited = append(v.awaited, target)
		}
	}
	if !withinAny(writable, path) {
		return ""
	}
	v.protected[path] = id
	return path
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, path) })
}

// gitFileTarget returns the folder that a .git file points to, or "".
func gitFileTarget(path string) string {
	if filepath.Base(path) != ".git" || !identify(path).is(unix.S_IFREG) {
		return ""
	}
	text, _ := textfile.Read(path) // what git cannot read leads nowhere
	target, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	if !ok {
		return ""
	}
	return paths.Real(filepath.Dir(path), target)
}

// gitDirOf goes on from the folder of a linked worktree to the one around it,
// which holds the settings.
func gitDirOf(path string) string {
	target := gitFileTarget(path)
	if above := filepath.Dir(target); filepath.Base(above) == "worktrees" {
		return filepath.Dir(above)
	}
	return target
}

// pinned lists the writable folders on the way to the survey's paths. Renaming
// one would take a secret out of its rule's reach, or free a protected name.
func (v *survey) pinned(writable []string) (dirs []string) {
	for _, set := range []map[string]identity{v.hidden, v.protected} {
		for path := range set {
			for dir := filepath.Dir(path); withinAny(writable, dir) && !slices.Contains(writable, dir); dir = filepath.Dir(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return sorted(dirs)
}
