package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// WriteAtomic replaces a file so that a reader, or a crash, finds the old
// content or the new and nothing between. It makes missing folders, writes
// through a symlink, and uses perm only for a file that is new.
func WriteAtomic(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := makeParent(path, perm); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), ".mentask-*.tmp")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	_, err = tmp.Write(data)
	if err = errors.Join(err, tmp.Chmod(perm), tmp.Sync(), tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		os.Remove(tmp.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// Update rewrites a file under a lock that other processes respect. edit is
// given the decoded text, which is empty for a missing file, and what it
// returns is saved in the file's own encoding and line endings. If edit fails,
// the file is untouched.
func Update(path string, perm fs.FileMode, edit func(text []byte) ([]byte, error)) error {
	if err := makeParent(path, perm); err != nil {
		return err
	}
	// The lock is on the folder: the file itself is replaced, and a lock file
	// would litter a workspace.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock() // where a network file system has no locks, the write is still atomic and the last writer wins
	defer lock.Close()

	data, err := ReadBytes(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, saved, err := decode(data)
	if err != nil {
		return inFile(path, err)
	}
	edited, err := edit(text)
	if err != nil || bytes.Equal(edited, text) {
		return inFile(path, err)
	}
	if data, err = saved.encode(edited); err != nil {
		return err
	}
	return WriteAtomic(path, data, perm)
}

// makeParent makes the folder of a private file private too.
func makeParent(path string, perm fs.FileMode) error {
	dirPerm := fs.FileMode(0o755)
	if perm&0o077 == 0 {
		dirPerm = 0o700
	}
	return os.MkdirAll(filepath.Dir(path), dirPerm)
}
