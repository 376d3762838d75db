package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/internal/sys/walk"
)

var errOversize = errors.New("the workspace is too large to copy")

// gitLog is watched in place of the whole repository: it grows with each commit, reset
// or checkout.
const gitLog name = ".git/logs/HEAD"

// scanner looks at every path of the workspace that undo covers.
type scanner struct {
	*History
	// earlier, if set, is the tree to compare with. It decides which of its
	// folders are entered, or a change to .gitignore would make whole folders
	// seem to come or go.
	earlier tree
	// knownOnly stays out of the folders that earlier does not have.
	knownOnly bool

	// watcher, if not nil, is given each folder before that is listed.
	watcher *watcher

	skip    func(*walk.Entry) bool
	outputs []textfile.Stamp

	mu           sync.Mutex
	found        tree
	files, bytes int64
	// linked are the files with several hard links, leftovers our temporary
	// files, and repositories the folders that hold a ".git".
	linked, leftovers, repositories []name
}

// start prepares for visits.
func (s *scanner) start() {
	s.found, s.skip = tree{}, s.excluded()
	var st unix.Stat_t
	// "mentask run > log" must not make the log a change of the turn.
	for _, fd := range []int{unix.Stdout, unix.Stderr} {
		if unix.Fstat(fd, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFREG {
			s.outputs = append(s.outputs, textfile.StampFrom(&st))
		}
	}
	if unix.Lstat(s.abs(gitLog), &st) == nil {
		s.found[gitLog] = &entry{state: state{Kind: opaque}, Stamp: textfile.StampFrom(&st)}
	}
}

func (s *scanner) scan(ctx context.Context) (tree, error) {
	s.start()
	s.watcher.add(".", s.opts.Dirs.Workspace, true)
	return s.found, s.walk(ctx, func(w *walk.Entry) error { return s.visit(w, w.Lstat) }, func(path string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.found[name(path)].state = state{Kind: opaque}
	})
}

func (h *History) walk(ctx context.Context, visit func(*walk.Entry) error, unreadable func(string)) error {
	dir, err := os.Open(h.opts.Dirs.Workspace)
	if err != nil {
		return err
	}
	defer dir.Close()
	return walk.Tree{Dir: dir, Path: h.opts.Dirs.Workspace, Unreadable: unreadable}.Walk(ctx, visit)
}

// visit notes a path. It returns nil only for a folder that is to be entered.
func (s *scanner) visit(w *walk.Entry, lstat func(*unix.Stat_t) error) error {
	if s.skip(w) {
		return fs.SkipDir
	}
	var st unix.Stat_t
	err := lstat(&st)
	if errors.Is(err, fs.ErrNotExist) {
		return fs.SkipDir
	}
	n, e := name(w.Path), &entry{state: state{Kind: opaque}, Stamp: textfile.StampFrom(&st), Ignored: w.Ignored}
	if err == nil {
		e.state = s.classify(e, &st, s.earlier[n])
	}
	isDir, isRepository := st.Mode&unix.S_IFMT == unix.S_IFDIR, false
	if isDir {
		s.watcher.add(n, s.abs(n), e.Kind == folder)
		isRepository = e.Kind == folder && unix.Access(s.abs(n)+"/.git", unix.F_OK) == nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case isRepository:
		s.repositories = append(s.repositories, n)
	case !isDir && isTemporary(w.Name):
		s.leftovers = append(s.leftovers, n)
		return fs.SkipDir
	case e.Kind == file && st.Nlink > 1:
		s.linked = append(s.linked, n)
	}
	if s.found[n] = e; e.hasContent() {
		s.bytes += e.Length
	}
	if s.files++; s.files > int64(s.bounds.treeFiles) && !s.knownOnly {
		return s.tooManyFiles()
	}
	if s.bytes > s.bounds.treeBytes && s.earlier == nil {
		return fmt.Errorf("%w (over %d MiB)", errOversize, s.bounds.treeBytes>>20)
	}
	if e.Kind != folder {
		return fs.SkipDir
	}
	return nil
}

func (s *scanner) classify(e *entry, st *unix.Stat_t, was *entry) state {
	mode, limit := fs.FileMode(st.Mode).Perm(), s.bounds.fileBytes
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		if known := was != nil && was.Kind == folder; known || !e.Ignored && !s.knownOnly && (was == nil || was.Kind != opaque) {
			return state{Kind: folder, Mode: mode}
		}
	case unix.S_IFLNK:
		return state{Kind: link}
	case unix.S_IFREG:
		if e.Ignored && (was == nil || was.Kind != file) {
			limit = min(limit, limits.UndoIgnoredBytes)
		}
		if slices.ContainsFunc(s.outputs, func(o textfile.Stamp) bool { return o.Inode == e.Inode }) {
			e.Stamp = textfile.Stamp{}
		} else if e.Length <= limit {
			return state{Kind: file, Mode: mode}
		}
	}
	return state{Kind: opaque}
}

// excluded returns a test for the folders that change by themselves, and that scans
// skip: mentask's own and, if the workspace holds the home folder, the settings and
// caches of other programs.
func (h *History) excluded() func(*walk.Entry) bool {
	d := h.opts.Dirs
	data, cache, home := string(h.name(d.Data)), string(h.name(d.Cache)), string(h.name(d.Home))
	holdsHome := paths.Within(d.Workspace, d.Home)
	return func(e *walk.Entry) bool {
		return e.Path == data || e.Path == cache ||
			holdsHome && e.Type.IsDir() && e.Name != ".mentask" && (strings.HasPrefix(e.Name, ".") || e.Name == "Library") && filepath.Dir(e.Path) == home
	}
}

// checkFileCount returns an error if the workspace has too many files to copy. It only
// counts names, so it is cheap enough for a turn that runs no command.
func (h *History) checkFileCount(ctx context.Context) error {
	var files atomic.Int64
	skip := h.excluded()
	err := h.walk(ctx, func(e *walk.Entry) error {
		if files.Add(1) > int64(h.bounds.treeFiles) {
			return h.tooManyFiles()
		}
		if e.Ignored || skip(e) {
			return fs.SkipDir
		}
		return nil
	}, nil)
	if errors.Is(err, errOversize) {
		return err
	}
	return nil
}

func (h *History) tooManyFiles() error {
	return fmt.Errorf("%w (over %d files)", errOversize, h.bounds.treeFiles)
}
