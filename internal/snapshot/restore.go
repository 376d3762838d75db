package snapshot

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// errInTheWay leaves one path as it is and lets the others go ahead.
var errInTheWay = errors.New("something else is in its place")

// inParent calls f with the folder of a path, which must not lie behind a
// symlink. A read-only folder, as archives and Go's module cache leave them, is
// writable meanwhile.
func (h *History) inParent(n name, f func(root *os.Root, base string) error) error {
	dir, base := filepath.Split(h.abs(n))
	if dir = filepath.Clean(dir); paths.Real("/", dir) != dir || n.inGit() {
		return errInTheWay
	}
	if err := os.MkdirAll(dir, 0o777); errors.Is(err, syscall.ENOTDIR) {
		return errInTheWay
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Stat("."); err == nil && info.Mode()&0o200 == 0 && root.Chmod(".", info.Mode()|0o200) == nil {
		return errors.Join(f(root, base), root.Chmod(".", info.Mode()))
	}
	return f(root, base)
}

// remove never empties a folder: what is still in one is not the turn's.
func (h *History) remove(n name) error {
	err := h.inParent(n, (*os.Root).Remove)
	if errors.Is(err, fs.ErrExist) { // which includes "not empty"
		return errInTheWay
	}
	return err
}

// put gives a path a state, and checks that it has it.
func (h *History) put(n name, want state, contents *pack) error {
	data, err := contents.read(want)
	if err == nil && want.Kind != absent {
		err = h.inParent(n, func(root *os.Root, base string) error { return create(root, base, want, data) })
	}
	if err != nil {
		return err
	}
	got, err := h.stateOf(n, nil)
	// Some file systems have no modes to restore.
	if got.Mode = want.Mode; err == nil && !got.same(want) {
		return errors.New("it does not read back as it was written")
	}
	return err
}

func create(root *os.Root, base string, want state, data []byte) (err error) {
	if want.Kind == folder {
		if err := root.Mkdir(base, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		return setMetadata(root, base, want)
	}
	temp := temporaryPrefix + rand.Text()[:10] + temporarySuffix
	if want.Kind == link {
		err = root.Symlink(string(data), temp)
	} else {
		err = root.WriteFile(temp, data, 0o600)
	}
	if err == nil {
		err = setMetadata(root, temp, want)
	}
	if err == nil {
		err = root.Rename(temp, base)
	}
	if err != nil {
		_ = root.Remove(temp) // the first error is the one to report
	}
	return err
}
