package files

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/limits"
)

// errContended means that a change was not made, and can be planned again.
var errContended = errors.New("another program is writing it; try again when that has finished")

// lockFolder makes agents in other processes take turns with their edits. The
// lock is on the folder, because the file itself is replaced. Without the lock,
// [change.swapIn] still notices what they change.
func lockFolder(ctx context.Context, dir string) (unlock func()) {
	ctx, cancel := context.WithTimeout(ctx, limits.EditLockWait)
	defer cancel()
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY|syscall.O_DIRECTORY))
	_, _ = lock.TryLockContext(ctx, time.Millisecond) // the folder may be new, or on a file system without locks
	return func() { lock.Close() }
}

// swapIn gives the file at temp the target's name, unless the target is no longer
// what the change was planned from. Editors take no lock, so the two files are
// exchanged in one step, and exchanged back if the old one turns out to have been
// saved meanwhile. Whatever is left at temp is the caller's to remove.
func (c *change) swapIn(temp string) error {
	dir, err := c.root.Open(filepath.Dir(c.rel))
	if err != nil {
		return err
	}
	defer dir.Close()
	rename := func(how uint) error { return renameAt(dir, filepath.Base(temp), filepath.Base(c.rel), how) }
	if c.info == nil {
		if rename(renameNoReplace) == nil {
			return nil
		}
		if _, err := c.root.Lstat(c.rel); err == nil {
			return errContended
		}
		return c.root.Rename(temp, c.rel) // the file system has only the plain kind
	}

	old, info, err := c.open()
	if err != nil {
		return errContended // planning again says what has become of it
	}
	defer old.Close()
	hasWriter := watchWriters(old)
	if data, _, err := load(old, info.Size()); err != nil || !bytes.Equal(data, c.before) || hasWriter() {
		return errContended
	}
	ours, err := c.root.Lstat(temp)
	if err != nil {
		return err
	}
	if rename(renameExchange) != nil {
		return c.root.Rename(temp, c.rel)
	}
	if c.holds(temp, info) && !hasWriter() {
		return nil
	}
	if err = rename(renameExchange); err == nil && !c.holds(temp, ours) {
		err = rename(renameExchange) // a still newer save had replaced ours
	}
	return errors.Join(errContended, err)
}

// holds reports whether name is the file that info describes, unchanged.
func (c *change) holds(name string, info fs.FileInfo) bool {
	now, err := c.root.Lstat(name)
	return err == nil && os.SameFile(now, info) && now.Size() == info.Size() && now.ModTime().Equal(info.ModTime())
}
