package files

import (
	"os"

	"golang.org/x/sys/unix"
)

const renameNoReplace, renameExchange = unix.RENAME_EXCL, unix.RENAME_SWAP

func renameAt(dir *os.File, from, to string, how uint) error {
	return unix.RenameatxNp(int(dir.Fd()), from, int(dir.Fd()), to, uint32(how))
}

// watchWriters sees none: macOS has no leases.
func watchWriters(*os.File) (hasWriter func() bool) { return func() bool { return false } }
