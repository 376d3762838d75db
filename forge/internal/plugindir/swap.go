package plugindir

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// replaceFolder atomically replaces the plugin old in folder with t: it builds the new
// folder beside the old one, and swaps the two. The folder's other files are kept, as
// hard links.
func replaceFolder(folder string, old, t plugin.Text) error {
	staged := filepath.Join(filepath.Dir(folder), ".new-"+filepath.Base(folder))
	// Whatever a killed save left in staged is also in the folder itself, or in the history.
	if err := os.RemoveAll(staged); err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	exists := textfile.StampOf(folder).Exists()
	if exists {
		if err := linkTree(folder, staged); err != nil {
			return err
		}
	}
	files := t.All()
	for name := range old.All() {
		if _, stays := files[name]; !stays {
			if err := removeBelow(staged, name); err != nil {
				return err
			}
		}
	}
	for name, data := range files {
		// This replaces the link, and so leaves the old folder's file as it is.
		if err := textfile.WriteAtomic(filepath.Join(staged, name), data, 0o644); err != nil {
			return err
		}
	}
	if !exists {
		return os.Rename(staged, folder)
	}
	if err := swap(staged, folder); err != nil {
		return err
	}
	maps.Copy(files, old.All())
	return moveFilesSavedMeanwhile(staged, folder, files)
}

// moveFilesSavedMeanwhile moves to folder the files that someone saved in old while
// folder was being built, except for the plugin's own.
func moveFilesSavedMeanwhile(old, folder string, own map[string][]byte) error {
	return fs.WalkDir(os.DirFS(old), ".", func(name string, d fs.DirEntry, err error) error {
		if _, isOwn := own[name]; err != nil || d.IsDir() || isOwn {
			return err
		}
		source, target := filepath.Join(old, name), filepath.Join(folder, name)
		was, _ := os.Lstat(source) // SameFile is false for a file that is missing
		if now, _ := os.Lstat(target); os.SameFile(was, now) {
			return nil
		}
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.Rename(source, target))
	})
}

// swap exchanges two folders. On a file system that cannot do that in one step,
// such as NFS, a kill may leave no plugin, and the old one under another name.
func swap(staged, folder string) error {
	if exchange(staged, folder) == nil {
		return nil
	}
	aside := filepath.Join(filepath.Dir(folder), ".old-"+filepath.Base(folder)+"-"+rand.Text()[:6])
	if err := os.Rename(folder, aside); err != nil {
		return err
	}
	if err := os.Rename(staged, folder); err != nil {
		return errors.Join(err, os.Rename(aside, folder))
	}
	return os.Rename(aside, staged)
}

// linkTree recreates the folder from at to, with hard links, or with copies where
// linking fails.
func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		if d.IsDir() {
			return errors.Join(os.Mkdir(target, 0o700), os.Chmod(target, info.Mode()|0o700))
		}
		if err := os.Link(source, target); err == nil || !d.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		return textfile.WriteAtomic(target, data, info.Mode().Perm())
	})
}

// removeBelow deletes a file of a folder, and the folders in between that this empties.
func removeBelow(folder, name string) error {
	err := removeFile(filepath.Join(folder, name))
	for dir := filepath.Dir(name); dir != "." && os.Remove(filepath.Join(folder, dir)) == nil; {
		dir = filepath.Dir(dir)
	}
	return err
}
