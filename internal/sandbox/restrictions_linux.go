package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// restrictions holds the existing paths that one process must not open (hidden) or
// change (protected). No folder on the way to them is a link.
type restrictions struct {
	hidden, protected map[string]identity
	// named are the paths that are protected because of their own name, and not
	// because a link or a .git file points to them.
	named []string
	// danglingTargets are the missing paths that protected links point to.
	danglingTargets []string
	// creations is the index's count of new names, at the time of the search.
	creations int
}

func (s *Sandbox) readsWorkspace(p Policy) bool {
	workspace := s.opts.Dirs.Workspace
	return p.Read && (paths.Within(workspace, p.Root) || paths.Within(p.Root, workspace))
}

func (s *Sandbox) policyRestrictions(p Policy, writable []string) *restrictions {
	v := &restrictions{hidden: map[string]identity{}, protected: map[string]identity{}}
	if !p.Read && !p.Exec {
		return v
	}
	secrets, dirs := s.opts.Secrets(), s.opts.Dirs
	var hidden, protected []string
	if s.readsWorkspace(p) {
		hidden, protected, v.creations = s.finder.workspace(s.opts).current()
	}
	for _, path := range slices.Concat(hidden, s.finder.secretsInRepository(s.opts), s.finder.secretsElsewhere(secrets)) {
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

// hide hides a path, unless it is the process's root or lies above it: that root is our
// scratch folder or the workspace that the user chose.
func (v *restrictions) hide(path, root string) {
	if !paths.Within(path, root) {
		v.hidden[path] = identify(path)
	}
}

// hideData hides mentask's data folder, which holds conversations, approvals and
// tokens. It is hidden whole, so that a file made later is hidden too. If the root
// lies inside it, all that is not on the way to the root is hidden.
func (v *restrictions) hideData(dir, root string) {
	if !paths.Within(dir, root) {
		v.hideOwnFolder(dir)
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

// hideOwnFolder hides one of mentask's folders, with whatever is saved there later.
func (v *restrictions) hideOwnFolder(dir string) {
	if !identify(dir).exists() {
		_ = os.MkdirAll(dir, 0o700) // if it cannot be made, it will hold nothing
	}
	// Its identity is left out, since that changes with every entry.
	v.hidden[canonical(dir)] = identity{}
}

// hideIfLocked hides the folder whose mode keeps us from path. A process could
// have locked it, meaning to unlock it once the path is no longer covered.
func (v *restrictions) hideIfLocked(path string, err error, root string) {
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

// protectNamed protects the paths that the index found. It adds the workspace's settings
// by name, because the index misses them where .mentask is a link.
func (v *restrictions) protectNamed(dirs paths.Dirs, found, writable []string) {
	for _, path := range sortedUnique(slices.Concat(found, dirs.ProjectMCP(), []string{dirs.Project("config.toml")})) {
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
func (v *restrictions) protect(path string, writable []string) string {
	id := identify(path)
	if !id.exists() {
		return ""
	}
	path = filepath.Join(canonical(filepath.Dir(path)), filepath.Base(path))
	target := commonGitDir(path)
	if id.is(unix.S_IFLNK) {
		target = canonical(path)
	}
	if withinAny(writable, target) {
		if id := identify(target); id.exists() {
			v.protected[target] = id
		} else {
			v.danglingTargets = append(v.danglingTargets, target)
		}
	}
	if !withinAny(writable, path) {
		return ""
	}
	v.protected[path] = id
	return path
}

// pinned lists the writable folders on the way to the restricted paths. Renaming one
// would take a secret out of its rule's reach, or free a protected name.
func (v *restrictions) pinned(writable []string) (dirs []string) {
	for _, set := range []map[string]identity{v.hidden, v.protected} {
		for path := range set {
			for dir := filepath.Dir(path); withinAny(writable, dir) && !slices.Contains(writable, dir); dir = filepath.Dir(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return sortedUnique(dirs)
}

func (v *restrictions) insideHidden(path string) bool {
	for i := strings.LastIndexByte(path, '/'); i > 0; i = strings.LastIndexByte(path[:i], '/') {
		if _, ok := v.hidden[path[:i]]; ok {
			return true
		}
	}
	return false
}
