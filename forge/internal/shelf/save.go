package shelf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Lock keeps other agents from saving to the shelf until unlock is called.
func (s *Shelf) Lock() (unlock func(), err error) {
	if err := os.MkdirAll(s.opts.Dir, 0o755); err != nil {
		return nil, err
	}
	// The lock is on the folder, since a lock file would litter the workspace.
	lock := flock.New(s.opts.Dir, flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock() // where a network file system has no locks, a save is still whole
	return func() { lock.Close() }, nil
}

// Save writes a plugin, after keeping the version that it replaces. A reader, or
// a kill, finds one version or the other. The caller holds the lock.
func (s *Shelf) Save(name string, t plugin.Text) error {
	old, err := s.Current(name)
	if err == nil {
		err = s.Keep(name, old, false)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := replaceFolder(paths.Real("/", s.Folder(name)), old, t); err != nil {
		return fmt.Errorf("save %s: %w", name, err)
	}
	return removeFile(s.Path(name, true))
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Remove deletes a plugin's files, after keeping them as a version. Its
// folder goes too, unless someone has put more there.
func (s *Shelf) Remove(name string) error {
	// One that cannot be read cannot be kept, and must be removable all the same.
	last, unread := s.Current(name)
	if unread == nil {
		if err := errors.Join(s.Keep(name, last, false), os.WriteFile(s.removedMark(name), []byte(last.Digest()), 0o600)); err != nil {
			return err
		}
	}
	folder := s.Folder(name)
	err := errors.Join(removeFile(s.Path(name, true)), s.Disable(name, false))
	if info, statErr := os.Lstat(folder); statErr == nil && info.IsDir() {
		err = errors.Join(err, removeFile(s.Path(name, false)), removeFile(s.ExamplesPath(name)))
		for file := range last.Files {
			err = errors.Join(err, removeBelow(folder, file))
		}
	}
	os.Remove(folder) // a link goes as it is; a folder only if it is empty
	return err
}

// DisabledDir holds a mark for each plugin that is switched off.
func (s *Shelf) DisabledDir() string { return filepath.Join(s.state, "disabled") }

// Disabled reports whether the plugin was switched off at the last scan.
func (s *Shelf) Disabled(name string) bool {
	_, found := slices.BinarySearch(s.disabled, name)
	return found
}

// Disable switches a plugin off, or on again.
func (s *Shelf) Disable(name string, off bool) error {
	mark := filepath.Join(s.DisabledDir(), name)
	if off {
		return textfile.WriteAtomic(mark, nil, 0o600)
	}
	return removeFile(mark)
}
