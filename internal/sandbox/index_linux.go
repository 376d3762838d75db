package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// index knows the secret and protected paths of a workspace. It walks the tree
// once and then follows it by inotify. The kernel queues an event before the
// change returns, so reading the queue is enough to be exactly up to date,
// which fsnotify's channel could not promise.
type index struct {
	dirs    paths.Dirs
	secrets paths.Secrets
	// without, if set, is a folder to skip, because another index covers it.
	without string
	// changed is signalled when found changes.
	changed chan<- struct{}
	// events is nil if the user has no inotify instance left.
	events *os.File

	mu      sync.Mutex
	fd      int
	buffer  []byte
	root    *folder
	found   map[string]kind
	watched map[int32]*folder
	polled  map[*folder]int64 // with the time of change at which it was listed
	budget  budget
	// creations counts the names that have appeared.
	creations int
	tooLarge  bool
}

type kind int

const (
	secret kind = iota
	protected
)

type budget struct{ watches, folders, entries int }

type folder struct {
	path     string
	inode    uint64
	watch    int32
	children map[string]*folder
}

func defaultBudget() budget {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches") // unknown, the old default stands
	watches, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return budget{max(watches, 8192) / limits.SandboxWatchShare, limits.SandboxFolders, limits.SandboxEntries}
}

func newIndex(dirs paths.Dirs, without string, secrets paths.Secrets, b budget, changed chan<- struct{}) *index {
	x := &index{dirs: dirs, without: without, secrets: secrets, budget: b, changed: changed, buffer: make([]byte, 16<<10)}
	var err error
	if x.fd, err = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err == nil {
		x.events = os.NewFile(uintptr(x.fd), "inotify")
	}
	x.rebuild()
	if x.events != nil {
		go x.listen()
	}
	return x
}

func (x *index) rebuild() {
	for watch := range x.watched {
		_, _ = unix.InotifyRmWatch(x.fd, uint32(watch)) // gone with its folder
	}
	x.found, x.watched, x.polled = map[string]kind{}, map[int32]*folder{}, map[*folder]int64{}
	x.creations++
	x.signal()
	x.root = &folder{path: x.dirs.Workspace}
	// From "/" the walk would enter /proc and every disk.
	if x.tooLarge = x.root.path == "/"; !x.tooLarge {
		x.scan(x.root)
	}
}

// listen keeps the queue from overflowing, and the guards of running processes informed.
func (x *index) listen() {
	raw, err := x.events.SyscallConn()
	if err == nil {
		_ = raw.Read(func(uintptr) bool { // ends with an error, at close
			x.mu.Lock()
			defer x.mu.Unlock()
			x.readEvents()
			return false
		})
	}
}

func (x *index) close() {
	x.mu.Lock()
	x.fd = -1
	x.mu.Unlock()
	if x.events != nil {
		x.events.Close()
	}
}

// current returns the paths as they are now, and a number that grows whenever
// any name appears in the workspace.
func (x *index) current() (secrets, protecteds []string, creations int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.readEvents()
	if !x.tooLarge && identify(x.root.path).inode != x.root.inode {
		x.rebuild() // the workspace itself was replaced
	}
	for f, listed := range x.polled {
		if identify(f.path).changed != listed {
			x.creations++
			x.forgetReplaced(f)
			x.scan(f)
		}
	}
	for path, kind := range x.found {
		if kind == secret {
			secrets = append(secrets, path)
		} else {
			protecteds = append(protecteds, path)
		}
	}
	return secrets, protecteds, x.creations
}

func (x *index) incomplete() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.readEvents(); x.tooLarge {
		return fmt.Errorf("the workspace is too large to be searched for secret and protected paths (over %d folders or %d files)", x.budget.folders, x.budget.entries)
	}
	if _, locked := x.found[x.root.path]; locked {
		return errors.New("the workspace cannot be listed, so its secret and protected paths cannot be found")
	}
	return nil
}

func (x *index) repositories() (dirs []string) {
	_, protecteds, _ := x.current()
	for _, path := range protecteds {
		if filepath.Base(path) == ".git" {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	return dirs
}

func (x *index) readEvents() {
	for {
		n, err := unix.Read(x.fd, x.buffer)
		if err != nil {
			return
		}
		for data := x.buffer[:n]; len(data) >= unix.SizeofInotifyEvent; {
			watch, mask := int32(binary.NativeEndian.Uint32(data)), binary.NativeEndian.Uint32(data[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(data[12:])
			x.apply(x.watched[watch], mask, unix.ByteSliceToString(data[unix.SizeofInotifyEvent:end]))
			data = data[end:]
		}
	}
}

// apply looks at what the name is now, so the order of events does not matter.
func (x *index) apply(f *folder, mask uint32, name string) {
	if mask&unix.IN_Q_OVERFLOW != 0 || mask&unix.IN_IGNORED != 0 && f == x.root {
		x.rebuild()
	}
	if f == nil || name == "" {
		return
	}
	if mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0 {
		x.creations++
	}
	x.forget(f, name)
	if info, err := os.Lstat(f.path + "/" + name); err == nil {
		if child := x.note(f, name, info.IsDir()); child != nil {
			x.scan(child)
		}
	}
}

// scan lists a folder and the new ones below it, nearest first.
func (x *index) scan(top *folder) {
	entries := 0
	for queue := []*folder{top}; len(queue) > 0; queue = queue[1:] {
		if len(x.watched)+len(x.polled) >= x.budget.folders || entries >= x.budget.entries {
			x.tooLarge = true
			return
		}
		f := queue[0]
		x.observe(f) // first, so that nothing slips in between
		list, err := readDir(f.path)
		// There is no telling what a locked folder holds, so all of it is secret.
		if delete(x.found, f.path); errors.Is(err, fs.ErrPermission) {
			x.found[f.path] = secret
		}
		entries += len(list)
		for _, e := range list {
			if child := x.note(f, e.Name(), e.IsDir()); child != nil {
				queue = append(queue, child)
			}
		}
	}
}

// readDir is os.ReadDir without the sorting. Like it, it cannot hang on a named pipe.
func readDir(path string) ([]fs.DirEntry, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	dir := os.NewFile(uintptr(fd), path)
	defer dir.Close()
	return dir.ReadDir(-1)
}

func (x *index) observe(f *folder) {
	id := identify(f.path)
	f.inode = id.inode
	if len(x.watched) < x.budget.watches {
		const mask = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
		if watch, err := unix.InotifyAddWatch(x.fd, f.path, mask); err == nil {
			f.watch, x.watched[int32(watch)] = int32(watch), f
			delete(x.polled, f)
			return
		}
	}
	// Another change in the same tick of the clock would not show, so a time
	// that recent is not relied on.
	if x.polled[f] = id.changed; time.Since(time.Unix(0, id.changed)) < time.Second {
		x.polled[f] = -1
	}
}

// note records an entry, and returns it if it is a new folder to look into.
func (x *index) note(f *folder, name string, isDir bool) *folder {
	path := f.path + "/" + name
	switch {
	case path == x.without:
	case x.secrets.MatchEntry(path, isDir), isDir && tooDeep(path):
		x.found[path] = secret
		x.signal()
	case x.isProtected(path, name):
		x.found[path] = protected
		x.signal()
	case !isDir || name == "node_modules" || name == "site-packages":
		// Installed packages are many, public, and need their own sample keys.
	case f.children[name] == nil:
		if f.children == nil {
			f.children = map[string]*folder{}
		}
		f.children[name] = &folder{path: path}
		return f.children[name]
	}
	return nil
}

// tooDeep reports whether what a folder holds could not be named in a mount, or
// would take too many. There is no hiding a secret in it, so all of it is hidden.
func tooDeep(dir string) bool {
	const roomForName = 2 * unix.NAME_MAX
	return len(dir) > limits.PathBytes-roomForName || strings.Count(dir, "/") > limits.PathDepth
}

// isProtected goes by the name first, because the full test touches the disk.
func (x *index) isProtected(path, name string) bool {
	switch strings.ToLower(name) {
	case ".git", ".mcp.json", "mcp.json", "config.toml", "mentask":
		return x.dirs.IsProtected(path)
	}
	return false
}

func (x *index) forget(f *folder, name string) {
	path := f.path + "/" + name
	if _, ok := x.found[path]; ok {
		delete(x.found, path)
		x.signal()
	}
	child := f.children[name]
	if child == nil {
		return
	}
	delete(f.children, name)
	x.unwatch(child)
	for below := range x.found {
		if paths.Within(path, below) {
			delete(x.found, below)
		}
	}
}

// forgetReplaced does for a polled folder what events do for a watched one.
func (x *index) forgetReplaced(f *folder) {
	for name, child := range f.children {
		if identify(child.path).inode != child.inode {
			x.forget(f, name)
		}
	}
}

func (x *index) unwatch(f *folder) {
	// A folder that was moved may have its watch under the new name already.
	if x.watched[f.watch] == f {
		_, _ = unix.InotifyRmWatch(x.fd, uint32(f.watch)) // gone with its folder
		delete(x.watched, f.watch)
	}
	delete(x.polled, f)
	for _, child := range f.children {
		x.unwatch(child)
	}
}

func (x *index) signal() {
	select {
	case x.changed <- struct{}{}:
	default:
	}
}
