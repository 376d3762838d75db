package paths

import (
	"errors"

	"golang.org/x/sys/unix"
)

// hasNoLinks reports whether the kernel finds no symlink in as much of an
// absolute path as exists. False also means that it could not tell.
func hasNoLinks(path string) bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		unix.Close(fd)
	}
	return err == nil || errors.Is(err, unix.ENOENT)
}
