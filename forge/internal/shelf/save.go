package shelf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Current returns the files saved under name, in either layout. The error is
// [fs.ErrNotExist] if there are none.
func (s *Shelf) Current(name string) (plugin.Text, error) {
	for _, lone := range []bool{false, true} {
		if textfile.StampOf(s.Path(name, lone)).Exists() {
			return s.Read(name, lone)
		}
	}
	return plugin.Text{}, fs.ErrNotExist
}

// Save writes a plugin, after keeping the version that it replaces. A new
// plugin appears whole or not at all. An update leaves the folder's other files
// alone, and puts the examples back if the source cannot be written.
func (s *Shelf) Save(name string, t plugin.Text) error {
	old, err := s.Current(name)
	if err == nil {
		err = s.Keep(name, old, false)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	folder := filepath.Join(s.opts.Dir, name)
	if textfile.StampOf(folder).Exists() {
		err = s.update(name, old, t)
	} else {
		err = writeFolder(folder, t, 0o755, textfile.WriteAtomic)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", name, err)
	}
	return removeFile(s.Path(name, true))
}

func (s *Shelf) update(name string, old, t plugin.Text) error {
	if err := writeExamples(s.ExamplesPath(name), t.Examples); err != nil {
		return err
	}
	if err := textfile.WriteAtomic(s.Path(name, false), t.Source, 0o644); err != nil {
		return errors.Join(err, writeExamples(s.ExamplesPath(name), old.Examples))
	}
	return nil
}

func writeExamples(path string, data []byte) error {
	if len(data) == 0 {
		return removeFile(path)
	}
	return textfile.WriteAtomic(path, data, 0o644)
}

// writeFolder fills a hidden folder, then renames it.
func writeFolder(folder string, t plugin.Text, perm fs.FileMode, write func(string, []byte, fs.FileMode) error) error {
	if err := os.MkdirAll(filepath.Dir(folder), perm); err != nil {
		return err
	}
	tmp, err := os.MkdirTemp(filepath.Dir(folder), ".new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tmp)
	err = errors.Join(os.Chmod(tmp, perm), write(filepath.Join(tmp, plugin.SourceFile), t.Source, 0o644))
	if err == nil && len(t.Examples) > 0 {
		err = write(filepath.Join(tmp, example.File), t.Examples, 0o644)
	}
	if err != nil {
		return err
	}
	return os.Rename(tmp, folder)
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Remove deletes a plugin's two files, after keeping them as a version. Its
// folder goes too, unless someone has put more there.
func (s *Shelf) Remove(name string) error {
	// One that cannot be read cannot be kept, and must be removable all the same.
	if last, err := s.Current(name); err == nil {
		if err := errors.Join(s.Keep(name, last, false), os.WriteFile(s.removedMark(name), []byte(last.Digest()), 0o600)); err != nil {
			return err
		}
	}
	folder := filepath.Join(s.opts.Dir, name)
	err := errors.Join(removeFile(s.Path(name, true)), s.Disable(name, false))
	if info, statErr := os.Lstat(folder); statErr == nil && info.IsDir() {
		err = errors.Join(err, removeFile(s.Path(name, false)), removeFile(s.ExamplesPath(name)))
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
