package shelltool

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// saver writes a command's scrubbed output to a file, once there is more of it
// than the model is shown.
type saver struct {
	dir   string
	owner Owner
	limit int
	scrub func(string) string

	pending []byte
	file    *os.File
	written int
	// over is set when nothing more is written: at the end, the limit or an error.
	over   bool
	capped bool
	err    error
}

func (s *saver) add(data []byte) {
	if s.over {
		return
	}
	if s.pending = append(s.pending, data...); len(s.pending) <= headBytes+tailBytes {
		return
	}
	// The end waits for the next round, in case it is the start of a secret.
	text := s.scrub(string(s.pending))
	cut := max(0, len(text)-limits.SecretBytes)
	s.pending = append(s.pending[:0], text[cut:]...)
	s.write(text[:cut])
}

func (s *saver) write(text string) {
	if s.file == nil {
		s.file, s.err = create(s.dir, s.owner)
	}
	if s.err == nil {
		s.capped = s.written+len(text) > s.limit
		var n int
		n, s.err = s.file.WriteString(text[:min(len(text), s.limit-s.written)])
		s.written += n
	}
	s.over = s.capped || s.err != nil
}

func (s *saver) finish() {
	if s.file != nil {
		if !s.over {
			s.write(s.scrub(string(s.pending)))
		}
		s.file.Close()
	}
	s.pending, s.over = nil, true
}

// where tells the model how to get at the rest.
func (s *saver) where() string {
	switch {
	case s.err != nil:
		return fmt.Sprintf("they could not be saved: %v", s.err)
	case s.capped:
		return fmt.Sprintf("the first %d bytes are in %s", s.written, s.file.Name())
	}
	return "the whole output is in " + s.file.Name()
}

func create(dir string, owner Owner) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	prune(dir)
	return os.CreateTemp(dir, string(owner)+"*.txt")
}

// prune removes saved output that is old, or beyond the total that is kept.
func prune(dir string) {
	entries, _ := os.ReadDir(dir) // pruning is a courtesy
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return cmp.Compare(b.ModTime().UnixNano(), a.ModTime().UnixNano()) })
	var total int64
	for _, f := range files {
		if total += f.Size(); total > limits.SavedOutputTotal || time.Since(f.ModTime()) > limits.SavedOutputAge {
			os.Remove(filepath.Join(dir, f.Name()))
		}
	}
}
