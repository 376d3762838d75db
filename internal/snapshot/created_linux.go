package snapshot

import (
	"time"

	"golang.org/x/sys/unix"
)

// createdAt is when a file was made or, where that is not kept, last modified.
func createdAt(path string) time.Time {
	var st unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME|unix.STATX_MTIME, &st) != nil {
		return time.Time{}
	}
	if st.Mask&unix.STATX_BTIME == 0 {
		st.Btime = st.Mtime
	}
	return time.Unix(st.Btime.Sec, int64(st.Btime.Nsec))
}
