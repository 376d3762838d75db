package sandbox

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// ErrCannotDiscard is why a policy with Discard does not start on this machine.
var ErrCannotDiscard = errors.New("throwing writes away needs the Linux sandbox with user namespaces")

// View is a folder as a confined process sees it, with secret paths covered.
// It stays readable after the process has ended.
type View struct {
	*os.Root
	// mounts keeps the kernel from taking the covers off when the process ends.
	mounts *os.File
}

// View opens the absolute folder dir as p sees it. The process must still run,
// in a mount namespace of its own.
func (p *Process) View(dir string) (*View, error) {
	mounts, err := os.Open(fmt.Sprintf("/proc/%d/ns/mnt", p.Pid()))
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(fmt.Sprintf("/proc/%d/root%s", p.Pid(), dir))
	if err != nil {
		mounts.Close()
		return nil, err
	}
	return &View{root, mounts}, nil
}

// Used is how many bytes the folder's file system holds, or 0 if that cannot be told.
func (v *View) Used() int64 {
	dir, err := v.Open(".")
	if err != nil {
		return 0
	}
	defer dir.Close()
	var fs unix.Statfs_t
	if unix.Fstatfs(int(dir.Fd()), &fs) != nil {
		return 0
	}
	return int64((fs.Blocks - fs.Bfree) * uint64(fs.Bsize))
}

// Close frees the view, and with it what an ended process left there.
func (v *View) Close() error { return errors.Join(v.Root.Close(), v.mounts.Close()) }
