package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/limits"
)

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

// betweenTurns runs f under the lock, unless a turn of the conversation is running or,
// if conversation is empty, any turn. While one runs, it is unclear which turn is the
// last.
func (h *History) betweenTurns(conversation string, f func() error) error {
	return h.locked(context.Background(), func() error {
		running, err := h.finishKilled()
		if err != nil {
			return fmt.Errorf("cannot work out what an interrupted turn changed: %w", err)
		}
		for _, dir := range running {
			events, _ := readJournal(dir) // one that cannot be read may be anyone's
			if len(events) == 0 || events[0].Label == nil || strings.HasPrefix(events[0].Label.Conversation, conversation) {
				return errors.New("a turn is changing files in this workspace; wait for it to end, or interrupt it")
			}
		}
		return f()
	})
}
