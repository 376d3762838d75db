package plugindir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Revision is one version in a plugin's history.
type Revision struct {
	Number int
	Digest string
	dir    string
}

const approvedMark = "approved"

// History lists the saved versions of a plugin, the oldest first.
func (d *Dir) History(name string) []Revision {
	dir := filepath.Join(d.state, "history", name)
	var list []Revision
	for _, folder := range listNames(dir) {
		r := Revision{dir: filepath.Join(dir, folder)}
		if _, err := fmt.Sscanf(folder, "%d-%s", &r.Number, &r.Digest); err == nil {
			list = append(list, r)
		}
	}
	return list
}

// AddToHistory adds a version to the history, unless it is there. Approved says that
// the user has let this version run.
func (d *Dir) AddToHistory(name string, t plugin.Text, approved bool) error {
	history, r := d.History(name), Revision{Number: 1, Digest: t.Digest()}
	if i := slices.IndexFunc(history, func(kept Revision) bool { return kept.Digest == r.Digest }); i >= 0 {
		r = history[i]
	} else {
		if len(history) > 0 {
			r.Number = history[len(history)-1].Number + 1
		}
		r.dir = filepath.Join(d.state, "history", name, fmt.Sprintf("%06d-%s", r.Number, r.Digest))
		// Another agent may have added the same version just now.
		if err := writeFolder(r.dir, t); err != nil && !textfile.StampOf(r.dir).Exists() {
			return fmt.Errorf("keep a version of %s: %w", name, err)
		}
	}
	if approved && !r.Approved() {
		return os.WriteFile(filepath.Join(r.dir, approvedMark), nil, 0o600)
	}
	return nil
}

// WasApproved reports whether the user has ever let this version of a plugin run.
func (d *Dir) WasApproved(name, digest string) bool {
	return slices.ContainsFunc(d.History(name), func(r Revision) bool { return r.Digest == digest && r.Approved() })
}

// writeFolder fills a hidden folder, then renames it.
func writeFolder(folder string, t plugin.Text) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}
	tmp, err := os.MkdirTemp(filepath.Dir(folder), ".new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tmp)
	for name, data := range t.All() {
		path := filepath.Join(tmp, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o644)); err != nil {
			return err
		}
	}
	return os.Rename(tmp, folder)
}

func (d *Dir) removedMark(name string) string {
	return filepath.Join(d.state, "history", name, "removed")
}

// Removed returns the digest of the version that [Dir.Remove] last deleted, and the
// time of that. Both are zero if it has deleted none.
func (d *Dir) Removed(name string) (digest string, when int64) {
	data, _ := os.ReadFile(d.removedMark(name))
	return string(data), textfile.StampOf(d.removedMark(name)).Changed
}

// Path is the version's source file.
func (r Revision) Path() string { return filepath.Join(r.dir, plugin.SourceFile) }

// Saved is when the version was first seen.
func (r Revision) Saved() time.Time {
	info, err := os.Stat(r.Path())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Approved reports whether the user has let this version run.
func (r Revision) Approved() bool {
	return textfile.StampOf(filepath.Join(r.dir, approvedMark)).Exists()
}
