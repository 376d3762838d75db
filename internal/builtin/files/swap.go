package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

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

// write fills a new file beside the old one and renames it into place, so that
// a crash or a full disk leaves the old content whole.
func (c *change) write() error {
	dir, perm := filepath.Dir(c.rel), fs.FileMode(0o600)
	if c.info == nil {
		perm = 0o666
		if err := c.root.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	temp := filepath.Join(dir, ".mentask-"+rand.Text()[:10]+".tmp")
	file, err := c.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(c.after)
	if err == nil && c.info != nil {
		err = c.copyMetadata(file)
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = c.swapIn(temp)
	}
	_ = c.root.Remove(temp) // it may be gone, and the first error is the one to report
	return err
}

// copyMetadata gives the new file the old one's owner, extended attributes and mode,
// and syncs it.
func (c *change) copyMetadata(file *os.File) error {
	if st, ok := c.info.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(st.Uid), int(st.Gid)) // only root may give a file away
		if st.Nlink > 1 {
			c.summary += " Its other hard links keep the old content."
		}
	}
	if old, _, err := c.open(); err == nil {
		copyAttributes(int(file.Fd()), int(old.Fd()))
		old.Close()
	}
	if err := file.Chmod(c.info.Mode()); err != nil {
		return err
	}
	return file.Sync()
}

// copyAttributes carries over extended attributes, access lists among them, as
// far as the user may set them.
func copyAttributes(to, from int) {
	size, err := unix.Flistxattr(from, nil)
	if err != nil || size == 0 {
		return
	}
	names, value := make([]byte, size), make([]byte, 64<<10)
	if size, err = unix.Flistxattr(from, names); err != nil {
		return
	}
	for name := range strings.SplitSeq(string(names[:size]), "\x00") {
		// The kernel drops a program's privileges when it is written to.
		if n, err := unix.Fgetxattr(from, name, value); err == nil && name != "security.capability" {
			_ = unix.Fsetxattr(to, name, value[:n], 0)
		}
	}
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
		return c.root.Rename(temp, c.rel) // the file system has no RENAME_NOREPLACE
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
	if c.isUnchanged(temp, info) && !hasWriter() {
		return nil
	}
	if err = rename(renameExchange); err == nil && !c.isUnchanged(temp, ours) {
		err = rename(renameExchange) // a still newer save had replaced ours
	}
	return errors.Join(errContended, err)
}

// isUnchanged reports whether name is the file that info describes, unchanged.
func (c *change) isUnchanged(name string, info fs.FileInfo) bool {
	now, err := c.root.Lstat(name)
	return err == nil && os.SameFile(now, info) && now.Size() == info.Size() && now.ModTime().Equal(info.ModTime())
}
