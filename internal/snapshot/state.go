package snapshot

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// name is a path as records store it: relative to the workspace if it lies inside, and
// otherwise absolute. Its stored form is escaped, since a path need not be UTF-8.
type name string

func (n name) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(n))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (n *name) UnmarshalText(text []byte) error {
	s, err := strconv.Unquote(`"` + string(text) + `"`)
	*n = name(s)
	return err
}

func (n name) parent() name { return name(filepath.Dir(string(n))) }

// isTop reports whether a path has no parent that a record could name.
func (n name) isTop() bool { return n == "." || n == "/" }

// isBelow reports whether a path lies inside the folder dir.
func (n name) isBelow(dir name) bool {
	return len(n) > len(dir) && n[len(dir)] == '/' && n[:len(dir)] == dir
}

func (n name) inGit() bool { return strings.Contains("/"+strings.ToLower(string(n))+"/", "/.git/") }

// kind is what stands at a path. The values are stored.
type kind uint8

const (
	absent kind = iota
	file
	folder
	link
	// opaque is what cannot be saved: too large, unreadable, ignored, a device.
	// It is never removed or overwritten.
	opaque
)

// state is all that undo restores of a path. A link's content is its target.
type state struct {
	Kind kind        `json:"kind"`
	Mode fs.FileMode `json:"mode,omitzero"`
	blob
	Extras extras `json:"extras,omitzero"`
}

// same compares kind, mode and content. It ignores the extras, which backup and sync
// programs change all the time.
func (s state) same(other state) bool {
	return s.Kind == other.Kind && s.Mode == other.Mode && s.Sum == other.Sum
}

// identical is same, with the extras if both states have them.
func (s state) identical(other state) bool {
	return s.same(other) && (s.Extras == other.Extras || !s.Extras.Known || !other.Extras.Known)
}

func (s state) hasContent() bool { return s.Kind == file || s.Kind == link }

// stateOf returns the state of a path, and keeps its content in into, if that is
// not nil. A path that lies behind a symlink is absent: it is another file.
func (h *History) stateOf(n name, into *pack) (state, error) {
	path := h.abs(n)
	if dir := filepath.Dir(path); paths.Real("/", dir) != dir {
		return state{}, nil
	}
	return readState(path, h.bounds.fileBytes, into)
}

// readState is stateOf for an absolute path. A file of over limit bytes is opaque.
func readState(path string, limit int64, into *pack) (state, error) {
	s, content := open(path, limit)
	if content == nil {
		return s, nil
	}
	defer content.Close()
	var err error
	if s.blob, err = into.add(content, limit); errors.Is(err, errUnreadable) {
		return state{Kind: opaque}, nil
	}
	return s, err
}

// open returns the state of a path without its blob, and a reader for the content, or
// nil if it has none.
func open(path string, limit int64) (state, io.ReadCloser) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP):
		return state{}, nil
	case err != nil:
	case info.IsDir():
		return state{Kind: folder, Mode: info.Mode().Perm(), Extras: extrasOf(path, info)}, nil
	case info.Mode()&fs.ModeSymlink != 0:
		if target, err := os.Readlink(path); err == nil {
			return state{Kind: link, Extras: extrasOf(path, info)}, io.NopCloser(strings.NewReader(target))
		}
	case info.Mode().IsRegular() && info.Size() <= limit:
		if f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0); err == nil {
			return state{Kind: file, Mode: info.Mode().Perm(), Extras: extrasOf(path, info)}, f
		}
	}
	return state{Kind: opaque}, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
