package snapshot

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// callLogPath names the call log: the file in which turns announce what their running
// calls may change. A turn holds a shared lock on it while it has a running call. A
// repository has one log, since agents that were started in different folders of it can
// change the same files.
func (h *History) callLogPath() string {
	return filepath.Join(h.opts.Dirs.Projects()[0].WorkspaceSnapshots(), "calls")
}

// announcement is a line of the call log.
type announcement struct {
	// Reset says that no call was running, whatever killed agents said before.
	Reset bool   `json:"reset,omitempty"`
	From  string `json:"from,omitempty"`
	// Workspace is the absolute folder that the scope and the changes are named from.
	Workspace name  `json:"workspace,omitempty"`
	Scope     scope `json:"scope,omitzero"`
	// Done is what calls that name their files have just changed.
	Done []change `json:"done,omitempty"`
}

// translate makes an announcement's paths relative to this workspace. A command that
// runs in a folder below or beside this workspace is taken to change only its own
// folder.
func (h *History) translate(a announcement) announcement {
	theirs := string(a.Workspace)
	if theirs == "" || theirs == h.opts.Dirs.Workspace {
		return a
	}
	ours := func(n name) name {
		if filepath.IsAbs(string(n)) {
			return h.name(string(n))
		}
		return h.name(filepath.Join(theirs, string(n)))
	}
	for i, root := range a.Scope.Roots {
		a.Scope.Roots[i] = ours(root)
	}
	for i, c := range a.Done {
		a.Done[i].Path = ours(c.Path)
	}
	if a.Scope.Anywhere && !paths.Within(theirs, h.opts.Dirs.Workspace) {
		a.Scope = scope{Roots: append(a.Scope.Roots, h.name(theirs))}
	}
	return a
}

// callLog is one turn's use of the log.
type callLog struct {
	history *History
	id      string
	file    *os.File
	lock    *flock.Flock
	offset  int64
	// running are the scopes of the other turns, as far as the log has been read.
	running map[string]scope
	// aloneAt is when no other call was last known to run.
	aloneAt time.Time

	// The fields below cover the time since this turn's calls began.

	// overlapped is set if another turn's call ran, and journaled once the journal says so.
	overlapped, journaled bool
	// overlap is what those calls could change, and done what they are known to have changed.
	overlap *coverage
	done    map[name][]change
}

func (h *History) openCallLog() (*callLog, error) {
	path := h.callLogPath()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	return &callLog{history: h, id: rand.Text()[:10], file: f, lock: flock.New(f.Name())}, nil
}

func (l *callLog) close() {
	if l != nil {
		l.lock.Close()
		l.file.Close()
	}
}

// enter announces a scope when the turn goes from no running call to some.
func (l *callLog) enter(s scope) error {
	l.running, l.offset, l.overlap, l.done = map[string]scope{}, 0, coverageOf(scope{}), map[name][]change{}
	if alone, _ := l.lock.TryLock(); alone { // if locking fails, RLock below reports it
		l.aloneAt = time.Now()
		if err := errors.Join(l.reset(), l.lock.Unlock()); err != nil {
			return err
		}
	}
	if err := l.lock.RLock(); err != nil {
		return err
	}
	err := l.announce(s, nil)
	// Of all that came before, only the calls that still run matter.
	l.read()
	l.overlapped, l.journaled, l.overlap = len(l.running) > 0, false, coverageOf(scope{})
	clear(l.done)
	for _, other := range l.running {
		l.overlap.add(other)
	}
	return err
}

func (l *callLog) reset() (err error) {
	if l.offset, err = l.file.Seek(0, io.SeekEnd); err == nil && l.offset > limits.UndoCallLogBytes {
		l.offset, err = 0, l.file.Truncate(0)
	}
	// The newline ends a line that a kill cut short.
	_, writeErr := l.file.WriteString("\n")
	return errors.Join(err, writeErr, appendLine(l.file, announcement{Reset: true}))
}

// announce tells the others the scope from now on.
func (l *callLog) announce(s scope, done []change) error {
	err := appendLine(l.file, announcement{From: l.id, Workspace: name(l.history.opts.Dirs.Workspace), Scope: s, Done: done})
	if s.idle() {
		err = errors.Join(err, l.lock.Unlock())
	}
	return err
}

// read takes in what the others have announced since the last time.
func (l *callLog) read() {
	data, err := io.ReadAll(io.NewSectionReader(l.file, l.offset, math.MaxInt64-l.offset))
	if err != nil {
		l.overlapped, l.overlap.anywhere = true, true // assume that anything may have changed
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	l.offset += int64(len(data))
	for _, a := range parseLines[announcement](data) {
		a = l.history.translate(a)
		switch {
		case a.Reset:
			clear(l.running)
		case a.From == l.id:
		case a.Scope.idle():
			delete(l.running, a.From)
		default:
			l.running[a.From], l.overlapped = a.Scope, true
			l.overlap.add(a.Scope)
		}
		for _, c := range a.Done {
			if a.From != l.id {
				l.done[c.Path] = append(l.done[c.Path], c)
			}
		}
	}
}

// explains reports whether the known changes of other turns account for a path's change
// from before to after.
func (l *callLog) explains(n name, before, after state) bool {
	if l == nil || len(l.done[n]) == 0 {
		return false
	}
	for _, c := range l.done[n] {
		if c.Before.identical(before) {
			before = c.After
		}
	}
	return before.identical(after)
}

const overlapReason = "changed while another conversation was changing files too"

func (t *turn) overlapDoubt(n name) string {
	if overlap := t.callLog.overlap; overlap.anywhere || overlap.covers(n) {
		return overlapReason
	}
	return ""
}
