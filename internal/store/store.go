// Package store keeps conversations, usage and counts in one SQLite database
// that any number of agents share.
//
// Every write is one transaction in the write-ahead log, so a killed process
// loses nothing that a method had returned from. Writes ignore cancellation: a
// step that finished must be stored even when the user has just interrupted.
package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	sqlite3 "modernc.org/sqlite/lib"
)

// Options configure a [Store].
type Options struct {
	// Path is the database file. With none, everything is kept in memory.
	Path string
	// Workspace is recorded with what is written, and is the workspace that
	// [Store.Latest] and the tool counts are about.
	Workspace string
	// Scrub, if set, removes secret values from text before it is stored.
	Scrub func(string) string
	// Notify, if set, tells the user that a damaged database was set aside.
	// It must not call the store.
	Notify func(text string)
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	opts   Options
	now    func() time.Time
	counts pendingCounts

	mu     sync.Mutex
	conn   *conn
	file   os.FileInfo // the file that conn has open
	claims map[string]*flock.Flock
	closed bool
}

// Open opens the database, creating or migrating it as needed. One that a newer
// version wrote is refused untouched, and a damaged one is set aside.
func Open(opts Options) (*Store, error) {
	s := &Store{opts: opts, now: time.Now, claims: map[string]*flock.Flock{}}
	if err := s.read(context.Background(), func(*conn) error { return nil }); err != nil {
		return nil, err
	}
	return s, nil
}

// Close saves the pending tool counts and gives up every claim.
func (s *Store) Close() error {
	err := s.flushCounts()
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.claims {
		s.release(id)
	}
	s.closed = true
	return errors.Join(err, s.disconnect())
}

// read runs f with exclusive use of the connection. It runs f again if the database had
// to be replaced, so f must reset whatever it collects.
func (s *Store) read(ctx context.Context, f func(*conn) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errors.New("the conversation store is closed")
	}
	err := s.attempt(f)
	if isDamage(err) && s.opts.Path != "" {
		if err = s.setAside(); err == nil {
			err = s.attempt(f)
		}
	}
	return s.explain(err)
}

// write is read inside a transaction.
func (s *Store) write(f func(*conn) error) error {
	return s.read(context.Background(), func(c *conn) error { return c.transact(func() error { return f(c) }) })
}

func (s *Store) attempt(f func(*conn) error) error {
	if s.conn == nil || s.replaced() {
		if err := s.withSetupLock(s.connect); err != nil {
			return err
		}
	}
	return f(s.conn)
}

// replaced reports whether the path now names another file, as after another
// agent set a damaged database aside. Writes to the old one would be lost.
func (s *Store) replaced() bool {
	if s.opts.Path == "" {
		return false
	}
	info, err := os.Stat(s.opts.Path)
	return err != nil || !os.SameFile(info, s.file)
}

func (s *Store) connect() error {
	_ = s.disconnect() // nothing more is wanted of the old connection
	if path := s.opts.Path; path != "" {
		// SQLite would make the file readable by all; its log inherits the mode.
		if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
			f.Close()
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		s.file = info
	}
	c, err := dial(s.opts.Path)
	if err != nil {
		return err
	}
	if err := migrate(c); err != nil {
		if isDamage(err) {
			s.conn = c // closed only once the file has moved; see setAside
		} else {
			c.close()
		}
		return err
	}
	s.conn = c
	return nil
}

func (s *Store) disconnect() error {
	c := s.conn
	s.conn = nil
	if c == nil {
		return nil
	}
	return c.close()
}

// withSetupLock keeps agents from creating, migrating or moving the file at once.
func (s *Store) withSetupLock(f func() error) error {
	if s.opts.Path == "" {
		return f()
	}
	if err := os.MkdirAll(s.lockDir(), 0o700); err != nil {
		return err
	}
	lock, err := waitForLock(filepath.Join(s.lockDir(), "setup"))
	if err != nil {
		return err
	}
	defer lock.Close()
	return f()
}

func (s *Store) lockDir() string { return s.opts.Path + ".locks" }

func (s *Store) scrub(text string) string {
	if s.opts.Scrub == nil || text == "" {
		return text
	}
	return s.opts.Scrub(text)
}

// explain turns the errors of SQLite and of the file system into advice.
func (s *Store) explain(err error) error {
	path := s.opts.Path
	var pathErr *os.PathError
	switch code := errorCode(err); {
	case code == sqlite3.SQLITE_FULL || isOutOfSpace(err) || code == sqlite3.SQLITE_IOERR && diskIsFull(path):
		return fmt.Errorf("cannot save to %s: the disk is full. Earlier steps are safe; free some space and continue, or use --no-save", path)
	case code == sqlite3.SQLITE_IOERR:
		return fmt.Errorf("cannot use %s: %w; check that its disk has space and is working, or use --no-save", path, err)
	case code == sqlite3.SQLITE_BUSY || errors.Is(err, errLocked):
		return fmt.Errorf("cannot use %s: another process keeps it locked; end that process, or use --no-save", path)
	case code == sqlite3.SQLITE_READONLY || code == sqlite3.SQLITE_CANTOPEN || errors.As(err, &pathErr):
		return fmt.Errorf("cannot use %s: %w; make it and its folder writable, set XDG_DATA_HOME, or use --no-save", path, err)
	case code != 0 || errors.Is(err, errNewer):
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}
