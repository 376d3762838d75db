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
	"context"
	"path/filepath"
	"sync"
	"time"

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

// History is one session's handle on the undo history of a workspace. All
// sessions share that history through the disk, in one process or in several. It
// is safe for concurrent use.
type History struct {
	opts   Options
	dir    string
	bounds bounds

	mu    sync.Mutex
	label Label
	depth int   // how many Begin calls have had no End yet
	turn  *turn // nil until something is about to change
	// dropped is set for the rest of a turn that could not be recorded.
	dropped bool
	// sizeChecked is set once the workspace's size is known. Then oversize, if not nil,
	// says why it is too large to copy.
	sizeChecked bool
	oversize    error
	lastNotice  string
	// made holds the files that this session's calls created, as they left them.
	made map[name]state
	// cleaned holds the folders that have been cleared of temporary files.
	cleaned sync.Map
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
		dir:  opts.Dirs.WorkspaceSnapshots(),
		bounds: bounds{
			treeFiles: limits.UndoTreeFiles, treeBytes: limits.UndoTreeBytes, fileBytes: limits.UndoFileBytes,
			turns: limits.UndoTurns, turnBytes: limits.UndoTurnBytes, storeBytes: limits.UndoStoreBytes,
			smallBytes: limits.UndoSmallBytes, watches: -1,
		},
		made: map[name]state{},
	}
}

// Begin names the turn that is starting, and records the turns of killed agents. Turns
// that overlap count as one, under the first label.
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
	if h.opts.Notify != nil && text != h.lastNotice {
		h.lastNotice = text
		h.opts.Notify(text)
	}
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

func (h *History) show(n name) string { return h.opts.Dirs.Show(h.abs(n)) }
