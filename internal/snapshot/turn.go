package snapshot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/limits"
)

// journalFile marks the folder of a turn that has not been finished. Its agent
// holds a lock on it, and its time is when the agent was last alive.
const journalFile = "journal"

// event is a line of a journal.
type event struct {
	Label *Label `json:"label,omitempty"`
	// Path had the state Before. If Named, a call stated it, and all below it
	// was saved too.
	Path   name  `json:"path,omitempty"`
	Before state `json:"before,omitzero"`
	Named  bool  `json:"named,omitempty"`
	// Tree says that the base was linked here, and NoTree that it should have been.
	Tree   bool `json:"tree,omitempty"`
	NoTree bool `json:"no_tree,omitempty"`
}

// turn is a turn that is under way and has changed something, or is about to.
type turn struct {
	*History
	dir       string
	journal   *os.File
	running   *flock.Flock // held on the journal, so that others can tell this turn from a killed one
	saved     map[name]bool
	triedTree bool
	stopPulse context.CancelFunc
}

func (h *History) openTurn(ctx context.Context) (*turn, error) {
	t := &turn{History: h, saved: map[name]bool{}}
	err := h.locked(ctx, func() (err error) {
		// A killed turn must be compared before this one changes anything. If
		// that fails, undo says so when it comes to that turn.
		_, _ = h.finishKilled()
		if t.dir, err = h.stage(); err != nil {
			return err
		}
		if t.journal, err = os.OpenFile(filepath.Join(t.dir, journalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return err
		}
		t.running = flock.New(t.journal.Name(), flock.SetFlag(os.O_WRONLY))
		if err = errors.Join(t.running.Lock(), t.log(event{Label: &h.label})); err == nil {
			t.dir, err = h.publish(t.dir, turnSuffix)
		}
		if err != nil {
			t.journal.Close()
			t.running.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	ctx, t.stopPulse = context.WithCancel(context.Background())
	go pulse(ctx, filepath.Join(t.dir, journalFile))
	return t, nil
}

func pulse(ctx context.Context, path string) {
	for tick := time.Tick(limits.UndoPulse); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			_ = os.Chtimes(path, time.Time{}, time.Now()) // a missed pulse only makes undo ask
		}
	}
}

func (t *turn) close() {
	t.stopPulse()
	t.journal.Close()
	t.running.Close()
}

func (t *turn) log(events ...event) error {
	var lines bytes.Buffer
	for _, e := range events {
		if err := json.NewEncoder(&lines).Encode(e); err != nil {
			return err
		}
	}
	_, err := t.journal.Write(lines.Bytes())
	return err
}

// savePath saves a path, all below it, and the absence of the folders above it.
func (t *turn) savePath(path string) error {
	named := t.name(path)
	if t.saved[named] {
		return nil
	}
	names := t.below(named)
	for n := named.parent(); !n.top(); n = n.parent() {
		if _, err := os.Lstat(t.abs(n)); err == nil {
			break
		}
		names = append(names, n)
	}
	p, err := openPack(filepath.Join(t.dir, recordPack))
	if err != nil {
		return err
	}
	var events []event
	for _, n := range names {
		e := event{Path: n, Named: n == named, Before: state{Kind: opaque}}
		if !n.inGit() && err == nil {
			e.Before, err = t.look(n, p)
		}
		events = append(events, e)
	}
	if err = errors.Join(err, p.close()); err == nil {
		err = t.log(events...)
	}
	t.saved[named] = err == nil
	return err
}

// below lists a path and, if it is a folder, what is in it.
func (h *History) below(n name) []name {
	names := []name{n}
	_ = filepath.WalkDir(h.abs(n), func(path string, _ os.DirEntry, _ error) error { // what cannot be listed cannot be saved
		if h.name(path).inGit() {
			return filepath.SkipDir
		}
		if h.name(path) != n {
			names = append(names, h.name(path))
		}
		return nil
	})
	return names
}

// readJournal ignores a last line that a kill cut short.
func readJournal(dir string) (events []event, err error) {
	data, err := os.ReadFile(filepath.Join(dir, journalFile))
	for line := range bytes.Lines(data) {
		var e event
		if json.Unmarshal(line, &e) == nil {
			events = append(events, e)
		}
	}
	return events, err
}

// finishKilled records the turns whose agents died, and reports whether one is
// still running.
func (h *History) finishKilled() (running bool, err error) {
	for _, dir := range h.recordDirs(turnSuffix) {
		journal, lockErr := tryLock(filepath.Join(dir, journalFile))
		if lockErr != nil {
			running = running || errors.Is(lockErr, errLocked)
			continue
		}
		info, statErr := journal.Stat()
		if err = errors.Join(err, statErr); statErr == nil {
			err = errors.Join(err, h.finish(dir, info.ModTime().Add(limits.UndoPulse)))
		}
		journal.Close()
	}
	return running, err
}
