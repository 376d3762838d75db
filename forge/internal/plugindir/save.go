package plugindir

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

// Lock keeps other agents from saving to the folder until unlock is called.
func (d *Dir) Lock() (unlock func(), err error) {
	if err := os.MkdirAll(d.opts.Root, 0o755); err != nil {
		return nil, err
	}
	// The lock is on the folder, since a lock file would litter the workspace.
	lock := flock.New(d.opts.Root, flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock() // where a network file system has no locks, a save is still atomic
	return func() { lock.Close() }, nil
}

// Save writes a plugin, after adding the version that it replaces to the history. It
// is atomic: a reader, or a restart after a kill, finds one version or the other. The
// caller holds the lock.
func (d *Dir) Save(name string, t plugin.Text) error {
	old, err := d.Current(name)
	if err == nil {
		err = d.AddToHistory(name, old, false)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := replaceFolder(paths.Real("/", d.Folder(name)), old, t); err != nil {
		return fmt.Errorf("save %s: %w", name, err)
	}
	return removeFile(d.Path(name, true))
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Remove deletes a plugin's files, after adding them to the history. Its folder is
// deleted too, unless it holds other files.
func (d *Dir) Remove(name string) error {
	// A plugin that cannot be read gets no history, but must still be removable.
	last, unread := d.Current(name)
	if unread == nil {
		if err := errors.Join(d.AddToHistory(name, last, false), os.WriteFile(d.removedMark(name), []byte(last.Digest()), 0o600)); err != nil {
			return err
		}
	}
	folder := d.Folder(name)
	err := errors.Join(removeFile(d.Path(name, true)), d.Disable(name, false))
	if info, statErr := os.Lstat(folder); statErr == nil && info.IsDir() {
		err = errors.Join(err, removeFile(d.Path(name, false)), removeFile(d.examplesPath(name)))
		for file := range last.Files {
			err = errors.Join(err, removeBelow(folder, file))
		}
	}
	os.Remove(folder) // this deletes a link, or a folder that is empty
	return err
}

// DisabledDir holds a mark for each plugin that is switched off.
func (d *Dir) DisabledDir() string { return filepath.Join(d.state, "disabled") }

// Disabled reports whether the plugin was switched off at the last scan.
func (d *Dir) Disabled(name string) bool {
	_, found := slices.BinarySearch(d.disabled, name)
	return found
}

// Disable switches a plugin off, or on again.
func (d *Dir) Disable(name string, off bool) error {
	mark := filepath.Join(d.DisabledDir(), name)
	if off {
		return textfile.WriteAtomic(mark, nil, 0o600)
	}
	return removeFile(mark)
}
