package shelf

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

// Revision is one kept version of a plugin.
type Revision struct {
	Number int
	Digest string
	dir    string
}

const approvedMark = "approved"

// History lists the kept versions of a plugin, the oldest first.
func (s *Shelf) History(name string) []Revision {
	dir := filepath.Join(s.state, "history", name)
	var list []Revision
	for _, folder := range names(dir) {
		r := Revision{dir: filepath.Join(dir, folder)}
		if _, err := fmt.Sscanf(folder, "%d-%s", &r.Number, &r.Digest); err == nil {
			list = append(list, r)
		}
	}
	return list
}

// Keep adds a version to the history, unless it is there. Approved says that
// the user has let this version run.
func (s *Shelf) Keep(name string, t plugin.Text, approved bool) error {
	history, r := s.History(name), Revision{Number: 1, Digest: t.Digest()}
	if i := slices.IndexFunc(history, func(kept Revision) bool { return kept.Digest == r.Digest }); i >= 0 {
		r = history[i]
	} else {
		if len(history) > 0 {
			r.Number = history[len(history)-1].Number + 1
		}
		r.dir = filepath.Join(s.state, "history", name, fmt.Sprintf("%06d-%s", r.Number, r.Digest))
		// Another agent may have kept the same version just now.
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
func (s *Shelf) WasApproved(name, digest string) bool {
	return slices.ContainsFunc(s.History(name), func(r Revision) bool { return r.Digest == digest && r.Approved() })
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

func (s *Shelf) removedMark(name string) string {
	return filepath.Join(s.state, "history", name, "removed")
}

// Removed returns the digest of the version that [Shelf.Remove] last took away,
// and a time that orders such removals. Both are zero if it took none.
func (s *Shelf) Removed(name string) (digest string, when int64) {
	data, _ := os.ReadFile(s.removedMark(name))
	return string(data), textfile.StampOf(s.removedMark(name)).Changed
}

// Path is the kept source file.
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
