// Package snapshot lets the file changes of a turn be undone and redone. It
// needs no git and never touches a ".git".
//
// A change belongs to the call that made it. A turn looks at files when a call
// starts and when it ends: at those that the call names or, for a command, at the
// whole workspace, which it compares with a copy called the base. What differs
// goes into the turn's journal with both sides, and at the turn's end the journal
// becomes a record. Undoing turns a record into its opposite, which redo undoes
// in the same way.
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
	// JobsRunning, if set, reports whether commands of the session go on in the background.
	JobsRunning func() bool
}

// Label says which turn made a change.
type Label struct {
	Conversation string    `json:"conversation,omitempty"`
	Prompt       string    `json:"prompt,omitempty"`
	Started      time.Time `json:"started"`
}

// History is one session's hold on the undo history of a workspace. All
// sessions share that history through the disk, in one process or in several. It
// is safe for concurrent use.
type History struct {
	opts   Options
	dir    string
	bounds bounds

	mu    sync.Mutex
	label Label
	depth int   // of Begins that have not ended
	turn  *turn // nil until something is about to change
	// dropped is set for the rest of a turn that could not be recorded.
	dropped bool
	// sized is set once the workspace has been measured, and oversize is why it
	// is too large to copy.
	sized    bool
	oversize error
	told     string
	// made holds the files that this session's calls created, as they left them.
	made map[name]state
	// swept holds the folders that have been cleared of temporary files.
	swept sync.Map
}

// bounds are the limits, which tests lower.
type bounds struct {
	treeFiles, turns                                        int
	treeBytes, fileBytes, turnBytes, smallBytes, storeBytes int64
	// watches is how many folders may be watched. Below 0 it is a share of the system's limit.
	watches int
}

// New returns the history of a workspace. It touches no file.
func New(opts Options) *History {
	return &History{
		opts: opts,
		dir:  historyDir(opts.Dirs),
		bounds: bounds{
			treeFiles: limits.UndoTreeFiles, treeBytes: limits.UndoTreeBytes, fileBytes: limits.UndoFileBytes,
			turns: limits.UndoTurns, turnBytes: limits.UndoTurnBytes, storeBytes: limits.UndoStoreBytes,
			smallBytes: limits.UndoSmallBytes, watches: -1,
		},
		made: map[name]state{},
	}
}

func historyDir(dirs paths.Dirs) string {
	sum := sha256.Sum256([]byte(dirs.Workspace))
	return filepath.Join(dirs.Snapshots(), fmt.Sprintf("%x", sum[:10]))
}

// Begin names the turn that is starting, and tidies up after killed agents.
// Turns that overlap count as one, the first.
func (h *History) Begin(label Label) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.depth++; h.depth > 1 {
		return
	}
	h.label = label
	if lock, err := tryLock(h.dir); err == nil {
		_, _ = h.finishKilled() // undo says so when it comes to that turn
		lock.Close()
	}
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
	if t := h.turn; t != nil && len(t.calls) > 0 {
		h.advance(context.Background(), nil)
	}
	t := h.turn
	h.turn, h.label, h.dropped = nil, Label{}, false
	if t == nil {
		return nil
	}
	defer t.close()
	if err := h.locked(context.Background(), func() error { return h.finish(t.dir, time.Time{}) }); err != nil {
		return t.drop(err)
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
