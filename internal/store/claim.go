package store

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/limits"
)

// ErrInUse reports that another agent is writing a conversation.
var ErrInUse = errors.New("is open in another mentask")

// InUse returns [ErrInUse] for one conversation, with what to do about it.
func InUse(conversation string) error {
	return fmt.Errorf("conversation %s %w; close that one, or go on in a copy: mentask sessions fork %[1]s", conversation, ErrInUse)
}

var errLocked = errors.New("locked")

// Claim makes this store the one writer of a conversation, until
// [Store.Release], [Store.Close] or the death of the process. Append claims by
// itself; claim before Load, so that nobody appends in between.
func (s *Store) Claim(conversation string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.explain(s.claim(conversation))
}

// Release lets other agents write a conversation.
func (s *Store) Release(conversation string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release(conversation)
}

func (s *Store) claim(id string) error {
	if s.opts.Path == "" || s.claims[id] != nil {
		return nil
	}
	sum := sha256.Sum256([]byte(id))
	lock, err := tryLock(filepath.Join(s.lockDir(), fmt.Sprintf("%x", sum[:12])))
	if errors.Is(err, errLocked) {
		return InUse(id)
	}
	if err != nil {
		return err
	}
	s.claims[id] = lock
	return nil
}

func (s *Store) release(id string) {
	if lock := s.claims[id]; lock != nil {
		os.Remove(lock.Path())
		lock.Close()
		delete(s.claims, id)
	}
}

// tryLock takes a lock without waiting. A holder may remove the file before it unlocks,
// so this checks that the file it locked is still the one at path.
func tryLock(path string) (*flock.Flock, error) {
	for {
		f := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR))
		if locked, err := f.TryLock(); !locked {
			return nil, cmp.Or(err, errLocked)
		}
		held, err := f.Stat()
		if err != nil {
			f.Close()
			return nil, err
		}
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return f, nil
		}
		f.Close()
	}
}

func waitForLock(path string) (*flock.Flock, error) {
	deadline := time.Now().Add(limits.StoreBusy)
	for {
		f, err := tryLock(path)
		if !errors.Is(err, errLocked) || time.Now().After(deadline) {
			return f, err
		}
		time.Sleep(2 * time.Millisecond)
	}
}
