package files

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

const renameNoReplace, renameExchange = unix.RENAME_NOREPLACE, unix.RENAME_EXCHANGE

func renameAt(dir *os.File, from, to string, how uint) error {
	return unix.Renameat2(int(dir.Fd()), from, int(dir.Fd()), to, how)
}

// watchWriters returns a func that reports whether any process has file open for
// writing, or is opening it. What that process wrote after the file was replaced
// would be lost. This takes a lease, which makes writers wait until file is closed.
// Where there is none to be had, as for another user's file, no writer is seen.
func watchWriters(file *os.File) (hasWriter func() bool) {
	// Network file systems refuse leases with the same error as when there is a writer.
	const zfsMagic = 0x2fc12fc1
	local := []uint32{
		unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic,
	}
	var disk unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &disk) != nil || !slices.Contains(local, uint32(disk.Type)) {
		return func() bool { return false }
	}
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		return func() bool { return errors.Is(err, unix.EAGAIN) }
	}
	return func() bool {
		lease, err := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0)
		return err == nil && lease != unix.F_RDLCK
	}
}
