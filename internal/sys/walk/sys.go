package walk

import (
	"errors"
	"io"
	"iter"
	"os"

	"golang.org/x/sys/unix"
)

// Either way of opening returns at once if the name has become a pipe.
const (
	asFile   = unix.O_NONBLOCK
	asFolder = unix.O_DIRECTORY
)

func openAt(dir int, name string, flags int) (*os.File, error) {
	var fd int
	err := retry(func() (err error) {
		fd, err = unix.Openat(dir, name, flags|unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
		return err
	})
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func batches(dir *os.File) iter.Seq2[[]os.DirEntry, error] {
	return func(yield func([]os.DirEntry, error) bool) {
		const size = 1024
		for {
			batch, err := dir.ReadDir(size)
			if errors.Is(err, io.EOF) || !yield(batch, err) || err != nil || len(batch) < size {
				return
			}
		}
	}
}
