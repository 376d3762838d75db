package helper

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// The kernel does not report an attempt to open a hidden path, and a program that
// finds a device where its .env should be often stays silent.
//
// But a mount can be marked as expired, and any look-up that reaches it clears the
// mark. So each watched path gets a second mount on top of the one that hides it.
// Asking for the expiry again then fails if the path was touched, and otherwise
// removes only that second mount.

// Touched returns those of the paths in [Request.Watched] that a child has looked up.
// This removes the watches, unless again is set. Call it a second time only if again was
// set and the child has had no [Conn.Cover] since: otherwise it could remove the mount
// that hides a path.
func (c *Conn) Touched(child *Child, watched []string, again bool) ([]string, error) {
	r := &Request{op: opTouched, Hidden: watched}
	if again {
		r.Watched = watched
	}
	m, err := c.call(r, []*os.File{child.Mounts})
	if err != nil {
		return nil, err
	}
	return m.words[1:], nil
}

func expire(path string) error { return unix.Unmount(path, unix.MNT_EXPIRE|unix.UMOUNT_NOFOLLOW) }

func watchPath(path string) error {
	if !isMountPoint(path) {
		return nil // it has gone, or lies under another mount
	}
	if err := bind(path, path, unix.MOUNT_ATTR_RDONLY); err != nil {
		return err
	}
	_ = expire(path) // the first call only sets the mark, and says EAGAIN
	return nil
}

// touchedIn answers [Conn.Touched].
func touchedIn(mounts int, r *Request) (touched []string, err error) {
	if err := enterMounts(mounts); err != nil {
		return nil, err
	}
	for _, path := range r.Hidden {
		if err := expire(path); errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EBUSY) {
			touched = append(touched, path)
		} else if err == nil && len(r.Watched) > 0 {
			if err := watchPath(path); err != nil {
				return nil, err
			}
		}
	}
	return touched, nil
}
