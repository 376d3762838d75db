package snapshot

import (
	"bytes"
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

// name is a path. Its stored form is escaped, since a path need not be UTF-8.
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

// top reports whether a path has no parent that a record could name.
func (n name) top() bool { return n == "." || n == "/" }

// below reports whether a path lies inside the folder dir.
func (n name) below(dir name) bool {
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

// same leaves out the extras: backup and sync programs change those all the
// time, and that is no conflict.
func (s state) same(other state) bool {
	return s.Kind == other.Kind && s.Mode == other.Mode && s.Sum == other.Sum
}

// identical is same, with the extras if both states have them.
func (s state) identical(other state) bool {
	return s.same(other) && (s.Extras == other.Extras || !s.Extras.Known || !other.Extras.Known)
}

func (s state) hasContent() bool { return s.Kind == file || s.Kind == link }

// look returns the state of a path, and keeps its content in into, if that is
// not nil. A path that lies behind a symlink is absent: it is another file.
func (h *History) look(n name, into *pack) (state, error) {
	path := h.abs(n)
	if dir := filepath.Dir(path); paths.Real("/", dir) != dir {
		return state{}, nil
	}
	s, content := open(path, h.bounds.fileBytes)
	if content == nil {
		return s, nil
	}
	defer content.Close()
	var err error
	if s.blob, err = into.add(content, h.bounds.fileBytes); errors.Is(err, errUnreadable) {
		return state{Kind: opaque}, nil
	}
	return s, err
}

// open returns a state that lacks only its blob, and the content for that.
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
			return state{Kind: link, Extras: extrasOf(path, info)}, io.NopCloser(bytes.NewReader([]byte(target)))
		}
	case info.Mode().IsRegular() && info.Size() <= limit:
		if f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0); err == nil {
			return state{Kind: file, Mode: info.Mode().Perm(), Extras: extrasOf(path, info)}, f
		}
	}
	return state{Kind: opaque}, nil
}
