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
)

// callLogFile is where the turns of a workspace tell each other what their
// running calls may change. Each holds a shared lock on it while it has one.
const callLogFile = "calls"

// announcement is a line of the call log.
type announcement struct {
	// Reset says that no call was running, whatever killed agents said before.
	Reset bool   `json:"reset,omitempty"`
	From  string `json:"from,omitempty"`
	Scope scope  `json:"scope,omitzero"`
	// Done is what calls that name their files have just changed.
	Done []change `json:"done,omitempty"`
}

// callLog is one turn's use of the log.
type callLog struct {
	id     string
	file   *os.File
	lock   *flock.Flock
	offset int64
	// running are the scopes of the others, as far as the log has been read.
	running map[string]scope
	// aloneAt is when no other call was last known to run.
	aloneAt time.Time

	// The rest is about the time since this turn's calls began: whether another's
	// call ran, whether the journal says so, what those could change, and what they
	// are known to have changed.
	any, noted bool
	overlap    *coverage
	done       map[name][]change
}

func (h *History) openCallLog() (*callLog, error) {
	f, err := os.OpenFile(filepath.Join(h.dir, callLogFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	return &callLog{id: rand.Text()[:10], file: f, lock: flock.New(f.Name())}, nil
}

func (l *callLog) close() {
	if l != nil {
		l.lock.Close()
		l.file.Close()
	}
}

// enter announces the first call after a time with none.
func (l *callLog) enter(s scope) error {
	l.running, l.offset, l.overlap, l.done = map[string]scope{}, 0, coverageOf(scope{}), map[name][]change{}
	if alone, _ := l.lock.TryLock(); alone { // if locks fail, so does the next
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
	l.any, l.noted, l.overlap = len(l.running) > 0, false, coverageOf(scope{})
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
	err := appendLine(l.file, announcement{From: l.id, Scope: s, Done: done})
	if s.idle() {
		err = errors.Join(err, l.lock.Unlock())
	}
	return err
}

// read takes in what the others have announced since the last time.
func (l *callLog) read() {
	data, err := io.ReadAll(io.NewSectionReader(l.file, l.offset, math.MaxInt64-l.offset))
	if err != nil {
		l.any, l.overlap.anywhere = true, true // there is no telling
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	l.offset += int64(len(data))
	for _, a := range parseLines[announcement](data) {
		switch {
		case a.Reset:
			clear(l.running)
		case a.From == l.id:
		case a.Scope.idle():
			delete(l.running, a.From)
		default:
			l.running[a.From], l.any = a.Scope, true
			l.overlap.add(a.Scope)
		}
		for _, c := range a.Done {
			if a.From != l.id {
				l.done[c.Path] = append(l.done[c.Path], c)
			}
		}
	}
}

// explains reports whether the others' known changes lead from one state of a
// path to another.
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
	if overlap := t.others.overlap; overlap.anywhere || overlap.names(n) {
		return overlapReason
	}
	return ""
}
