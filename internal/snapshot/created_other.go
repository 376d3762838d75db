//go:build !linux

package snapshot

import (
	"time"

	"golang.org/x/sys/unix"
)

// createdAt is when a file was made.
func createdAt(path string) time.Time {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return time.Time{}
	}
	return time.Unix(st.Btim.Unix())
}
