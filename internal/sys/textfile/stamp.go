package textfile

import "golang.org/x/sys/unix"

// Stamp identifies one version of a file, at the cost of a stat call. Stamps
// are comparable, and a missing file has the zero Stamp. Undo journals store the
// fields under these names.
type Stamp struct {
	Inode, Length int64
	// Changed is the time of the last change, in nanoseconds. Unlike the time
	// of modification, no program can set it back.
	Changed int64
}

// StampOf returns the present stamp of the file that path leads to.
func StampOf(path string) Stamp {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return Stamp{}
	}
	return StampFrom(&st)
}

// StampFrom returns the stamp in the result of a stat call.
func StampFrom(st *unix.Stat_t) Stamp { return Stamp{int64(st.Ino), st.Size, st.Ctim.Nano()} }

// Exists reports whether there was a file.
func (s Stamp) Exists() bool { return s != Stamp{} }
