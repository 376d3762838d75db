// Package changes finds out which files of the workspace a call changed, by
// scanning before and after it. The kernel offers no cheaper way that also covers
// the programs that a plugin starts.
package changes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/internal/sys/walk"
)

// Tracker takes snapshots of one workspace. It is safe for concurrent use.
type Tracker struct {
	Dirs paths.Dirs
	// Secret returns a test for the paths whose content is never read.
	Secret func() func(path string) bool

	// last lets the next snapshot reuse the content of the files that have not changed.
	last atomic.Pointer[Snapshot]
}

// Snapshot is the workspace at one moment.
type Snapshot struct {
	tracker *Tracker
	files   map[string]*file
	// err is set if the scan failed.
	err error
}

type file struct {
	textfile.Stamp
	mode             uint32
	regular, ignored bool
	// recent is set if the file changed so recently that another write could get the same
	// timestamp.
	recent bool
	// hasData is set if data holds the file's content.
	hasData bool
	data    []byte
}

func (f *file) unchangedIn(now *file) bool { return !f.recent && f.Stamp == now.Stamp }

// Snapshot records the stamp of every file, and the content of as many as fit in
// limits.PluginDiffMemory.
func (t *Tracker) Snapshot(ctx context.Context) *Snapshot {
	s := t.scan(ctx)
	if s.err != nil {
		return s
	}
	// Small files that git does not ignore are read first, since they are likely to be source.
	cost := func(name string) int64 {
		if f := s.files[name]; f.ignored {
			return f.Length + limits.PluginDiffFile
		}
		return s.files[name].Length
	}
	last, secret, room := cmp.Or(t.last.Load(), &Snapshot{}), t.Secret(), int64(limits.PluginDiffMemory)
	for _, name := range slices.SortedFunc(maps.Keys(s.files), func(a, b string) int { return cmp.Compare(cost(a), cost(b)) }) {
		f := s.files[name]
		if f.Length > room || ctx.Err() != nil {
			break
		}
		if was := last.files[name]; was != nil && was.hasData && was.unchangedIn(f) {
			f.hasData, f.data = true, was.data
		} else {
			t.readContent(name, f, secret)
		}
		room -= int64(len(f.data))
	}
	t.last.Store(s)
	return s
}

var errTooLarge = errors.New("the workspace has too many files")

func (t *Tracker) scan(ctx context.Context) *Snapshot {
	s := &Snapshot{tracker: t, files: map[string]*file{}}
	dir, err := os.Open(t.Dirs.Workspace)
	if s.err = err; err != nil {
		return s
	}
	defer dir.Close()
	outputs := ownOutputs()
	var mu sync.Mutex
	s.err = walk.Tree{Dir: dir, Path: t.Dirs.Workspace}.Walk(ctx, func(e *walk.Entry) error {
		if e.Type.IsDir() {
			if t.isCache(e) {
				return fs.SkipDir
			}
			return nil
		}
		var st unix.Stat_t
		if gone := e.Lstat(&st) != nil; gone || slices.Contains(outputs, textfile.StampFrom(&st).Inode) {
			return nil
		}
		f := &file{Stamp: textfile.StampFrom(&st), mode: uint32(st.Mode), regular: e.Type.IsRegular(), ignored: e.Ignored} //nolint:unconvert // Mode is narrower on macOS
		f.recent = time.Since(time.Unix(0, f.Changed)).Abs() < limits.PluginClockTick
		mu.Lock()
		defer mu.Unlock()
		if s.files[e.Path] = f; len(s.files) > limits.PluginDiffTree {
			return errTooLarge
		}
		return nil
	})
	return s
}

// isCache reports whether a folder holds dependencies or caches, whose changes are not
// reported. Other folders that git ignores may hold build output, and are scanned.
func (t *Tracker) isCache(e *walk.Entry) bool {
	path := filepath.Join(t.Dirs.Workspace, e.Path)
	return path == t.Dirs.Data || path == t.Dirs.Cache || slices.Contains([]string{"node_modules", "__pycache__", ".pytest_cache", ".venv"}, e.Name) ||
		e.Ignored && (strings.HasPrefix(e.Name, ".") || e.Name == "venv" || e.Name == "target")
}

// ownOutputs returns the files that this process prints to, so that the log of
// "mentask run > log" is not reported as a plugin's change.
func ownOutputs() (inodes []int64) {
	for _, fd := range []int{unix.Stdout, unix.Stderr} {
		var st unix.Stat_t
		if unix.Fstat(fd, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFREG {
			inodes = append(inodes, textfile.StampFrom(&st).Inode)
		}
	}
	return inodes
}

// readContent fills in f.data, unless the file is large, secret or has changed since
// the scan.
func (t *Tracker) readContent(name string, f *file, secret func(string) bool) {
	path := filepath.Join(t.Dirs.Workspace, name)
	if !f.regular || f.Length > limits.PluginDiffFile || secret(path) {
		return
	}
	opened, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer opened.Close()
	var st unix.Stat_t
	if unix.Fstat(int(opened.Fd()), &st) != nil || textfile.StampFrom(&st) != f.Stamp {
		return
	}
	data := make([]byte, f.Length)
	if _, err := io.ReadFull(opened, data); err == nil {
		f.hasData, f.data = true, data
	}
}

// Since compares the workspace as it is now with the snapshot.
func (s *Snapshot) Since(ctx context.Context) Report {
	if s.err != nil {
		return Report{Unknown: s.err}
	}
	now := s.tracker.scan(ctx)
	if now.err != nil {
		return Report{Unknown: now.err}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.files)), maps.Keys(now.files))
	slices.Sort(names)
	var r Report
	secret := s.tracker.Secret()
	for _, name := range slices.Compact(names) {
		before, after := s.files[name], now.files[name]
		both := before != nil && after != nil
		if both && before.Stamp == after.Stamp && (!before.recent || !before.hasData) {
			continue
		}
		if after != nil {
			s.tracker.readContent(name, after, secret)
		}
		if !both || !before.hasData || !after.hasData || before.mode != after.mode || !bytes.Equal(before.data, after.data) {
			r.add(name, before, after)
		}
	}
	return r
}
