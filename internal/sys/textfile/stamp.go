package textfile

import (
	"os"
	"syscall"
)

// Stamp identifies one version of a file, at the cost of a stat call. Stamps
// are comparable, and a missing file has the zero Stamp.
type Stamp struct {
	inode         uint64
	size, changed int64
}

// StampOf returns the file's present stamp.
func StampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	s := Stamp{size: info.Size(), changed: info.ModTime().UnixNano()}
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		s.inode = sys.Ino
	}
	return s
}
