// Package snapshot lets the file changes of a turn be undone and redone. It
// needs no git and never touches a ".git".
//
// A turn saves nothing until a call is about to change files. For a call that
// names its files it saves those. For a command it brings up to date the base,
// a copy of the workspace. At its end it compares, and keeps both sides of each
// changed file as a record. Undoing turns a record into its opposite, which
// redo undoes in the same way.
package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Options configure a [History].
type Options struct {
	Dirs paths.Dirs
	// Notify, if set, tells the user that undo covers less than usual.
	Notify func(text string)
}

// Label says which turn made a change.
type Label struct {
	Conversation string    `json:"conversation,omitempty"`
	Prompt       string    `json:"prompt,omitempty"`
	Started      time.Time `json:"started"`
}

// History is the undo history of a workspace, which all its agents share. It is
// safe for concurrent use.
type History struct {
	opts   Options
	dir    string
	bounds bounds

	mu    sync.Mutex
	label Label
	depth int   // of Begins that have not ended
	turn  *turn // nil until something is about to change
	// sized is set once the workspace has been measured, and oversize is why it
	// is too large to copy.
	sized    bool
	oversize error
	told     string
}

// bounds are the limits, which tests lower.
type bounds struct {
	treeFiles, turns                            int
	treeBytes, fileBytes, turnBytes, storeBytes int64
}

// New returns the history of a workspace. It touches no file.
func New(opts Options) *History {
	sum := sha256.Sum256([]byte(opts.Dirs.Workspace))
	return &History{
		opts: opts,
		dir:  filepath.Join(opts.Dirs.Snapshots(), fmt.Sprintf("%x", sum[:10])),
		bounds: bounds{
			treeFiles: limits.UndoTreeFiles, treeBytes: limits.UndoTreeBytes, fileBytes: limits.UndoFileBytes,
			turns: limits.UndoTurns, turnBytes: limits.UndoTurnBytes, storeBytes: limits.UndoStoreBytes,
		},
	}
}

// Begin names the turn that is starting. It costs nothing. Turns that overlap
// count as one, the first.
func (h *History) Begin(label Label) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.depth++; h.depth == 1 {
		h.label = label
	}
}

// BeforeChange saves what a call is about to change: the paths in writes and,
// if anywhere is set, the whole workspace. It fails only when ctx ends. If
// saving fails, the user is told and the work goes on.
func (h *History) BeforeChange(ctx context.Context, writes []string, anywhere bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	err := h.save(ctx, writes, anywhere)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		h.notify(fmt.Sprintf("Undo may not cover this turn: %v.", err))
	case h.oversize != nil:
		h.notify(fmt.Sprintf("Undo coverage is reduced to edited files only, and leaves out what commands and plugins change: %v.", h.oversize))
	}
	return nil
}

func (h *History) save(ctx context.Context, writes []string, anywhere bool) (err error) {
	if h.turn == nil {
		if h.label.Started.IsZero() {
			h.label.Started = time.Now()
		}
		if h.turn, err = h.openTurn(ctx); err != nil {
			return err
		}
	}
	for _, path := range writes {
		err = errors.Join(err, h.turn.savePath(paths.Real(h.opts.Dirs.Workspace, path)))
	}
	if anywhere && !h.turn.triedTree {
		err = errors.Join(err, h.saveTree(ctx))
	} else if !h.sized {
		h.sized, h.oversize = true, h.measure(ctx)
	}
	return err
}

func (h *History) saveTree(ctx context.Context) error {
	err := h.oversize
	if err == nil {
		err = h.locked(ctx, func() error { return h.checkpoint(ctx, h.turn.dir) })
	}
	if ctx.Err() != nil {
		return err
	}
	h.sized, h.turn.triedTree = true, true
	if errors.Is(err, errOversize) {
		h.oversize = err
		return h.turn.log(event{NoTree: true})
	}
	return errors.Join(err, h.turn.log(event{Tree: err == nil, NoTree: err != nil}))
}

// End records what the turn changed.
func (h *History) End() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.depth = max(h.depth-1, 0); h.depth > 0 {
		return nil
	}
	return h.end()
}

// Close ends whatever turns are still open.
func (h *History) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.depth = 0
	return h.end()
}

func (h *History) end() error {
	t := h.turn
	h.turn, h.label = nil, Label{}
	if t == nil {
		return nil
	}
	defer t.close()
	if err := h.locked(context.Background(), func() error { return h.finish(t.dir, time.Time{}) }); err != nil {
		return fmt.Errorf("cannot record this turn's changes for undo: %w", err)
	}
	return nil
}

func (h *History) notify(text string) {
	if h.opts.Notify != nil && text != h.told {
		h.told = text
		h.opts.Notify(text)
	}
}

// locked runs f while no other agent is changing this workspace's history.
func (h *History) locked(ctx context.Context, f func() error) error {
	if err := os.MkdirAll(h.dir, 0o700); err != nil {
		return err
	}
	for deadline := time.Now().Add(limits.UndoWait); ; time.Sleep(5 * time.Millisecond) {
		lock, err := tryLock(h.dir)
		if err == nil {
			defer lock.Close()
			return f()
		}
		if !errors.Is(err, errLocked) || time.Now().After(deadline) || ctx.Err() != nil {
			return fmt.Errorf("lock %s: %w", h.dir, err)
		}
	}
}

var errLocked = errors.New("another mentask holds it")

// tryLock locks a file or folder until the lock is closed or the process dies.
func tryLock(path string) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, errLocked)
	}
	return lock, nil
}

// name is how a record spells an absolute path: from the workspace, if it lies in it.
func (h *History) name(abs string) name {
	if ws := h.opts.Dirs.Workspace; paths.Within(ws, abs) {
		rel, _ := filepath.Rel(ws, abs) // both are absolute
		return name(rel)
	}
	return name(abs)
}

func (h *History) abs(n name) string {
	if filepath.IsAbs(string(n)) {
		return string(n)
	}
	return filepath.Join(h.opts.Dirs.Workspace, string(n))
}
