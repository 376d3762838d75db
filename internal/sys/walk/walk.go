// Package walk lists a tree quickly, as git would see it, without running git.
//
// It never follows a symlink, and opens everything relative to the folder that
// it is reading, so a link swapped in during a walk leads nowhere.
package walk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
)

// Entry is a file, folder or link. It is valid only during its visit.
type Entry struct {
	// Path is relative to the folder that is walked.
	Path string
	Name string
	Type fs.FileMode
	// Ignored is set for what a .gitignore leaves out, and all below it.
	Ignored bool

	dir int
}

// Open opens a regular file for reading.
func (e *Entry) Open() (*os.File, error) { return openAt(e.dir, e.Name, asFile) }

// Lstat describes the entry itself.
func (e *Entry) Lstat(st *unix.Stat_t) error {
	return retry(func() error { return unix.Fstatat(e.dir, e.Name, st, unix.AT_SYMLINK_NOFOLLOW) })
}

// Tree is a folder to walk.
type Tree struct {
	// Dir is the open folder, and Dir's absolute path is Path.
	Dir  *os.File
	Path string
	// Top is the highest folder whose .gitignore counts outside a repository.
	Top string
	// Unreadable, if set, is told of each folder that could not be listed.
	Unreadable func(path string)
}

// Walk calls visit for everything in the tree but ".git", from several
// goroutines and in no order. Visit returns [fs.SkipDir] to stay out of a
// folder and [fs.SkipAll] to stop.
func (t Tree) Walk(ctx context.Context, visit func(*Entry) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &walker{Tree: t, ctx: ctx, stop: stop, visit: visit,
		spare: make(chan struct{}, min(runtime.GOMAXPROCS(0), limits.WalkWorkers))}
	outer, prefix := outerRules(t.Path, t.Top)
	w.prefix = prefix
	if err := w.folder(t.Dir, "", outer, false); err != nil {
		stop(err)
	}
	w.busy.Wait()
	if err := context.Cause(ctx); !errors.Is(err, fs.SkipAll) {
		return err
	}
	return nil
}

type walker struct {
	Tree
	ctx    context.Context
	stop   context.CancelCauseFunc
	visit  func(*Entry) error
	prefix string // leads from the outermost rules to the tree
	spare  chan struct{}
	busy   sync.WaitGroup
}

// folder visits the entries of dir, whose path is at: empty, or ending in a slash.
func (w *walker) folder(dir *os.File, at string, rules *ruleSet, ignored bool) error {
	fd := int(dir.Fd())
	if !ignored {
		rules = rulesIn(fd, w.prefix+at, rules)
	}
	e := Entry{dir: fd}
	// Batches keep a folder of a million files from being held at once.
	for batch, err := range batches(dir) {
		for _, d := range batch {
			if w.ctx.Err() != nil {
				return context.Cause(w.ctx)
			}
			if d.Name() == ".git" {
				continue
			}
			full := w.prefix + at + d.Name()
			e.Path, e.Name, e.Type = full[len(w.prefix):], d.Name(), d.Type()
			e.Ignored = ignored || rules.ignores(full, e.Name, d.IsDir())
			switch err := w.visit(&e); {
			case err == nil && d.IsDir():
				w.descend(e, rules)
			case err != nil && !errors.Is(err, fs.SkipDir):
				w.stop(err)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) descend(e Entry, rules *ruleSet) {
	dir, err := openAt(e.dir, e.Name, asFolder)
	enter := func() {
		if err == nil {
			err = w.folder(dir, e.Path+"/", rules, e.Ignored)
			dir.Close()
		}
		if err != nil && w.ctx.Err() == nil && w.Unreadable != nil && !errors.Is(err, fs.ErrNotExist) {
			w.Unreadable(e.Path)
		}
	}
	select {
	case w.spare <- struct{}{}:
		w.busy.Go(func() {
			enter()
			<-w.spare
		})
	default:
		enter()
	}
}

// Files lists up to limit files below the absolute folder root, sorted, leaving
// out what is ignored.
func Files(ctx context.Context, root string, limit int) ([]string, error) {
	dir, err := os.Open(root)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	var mu sync.Mutex
	var files []string
	err = Tree{Dir: dir, Path: filepath.Clean(root)}.Walk(ctx, func(e *Entry) error {
		if e.Ignored {
			return fs.SkipDir
		}
		if e.Type.IsDir() {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		if len(files) >= limit {
			return fs.SkipAll
		}
		files = append(files, e.Path)
		return nil
	})
	slices.Sort(files)
	return files, err
}
