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
	// done is set when nothing more is written: at the end, the limit or an error.
	done   bool
	capped bool
	err    error
}

func (s *saver) add(data []byte) {
	if s.done {
		return
	}
	if s.pending = append(s.pending, data...); len(s.pending) <= headBytes+tailBytes {
		return
	}
	// The last bytes are held back, since they may be the start of a secret.
	text := s.scrub(string(s.pending))
	cut := max(0, len(text)-limits.SecretBytes)
	s.pending = append(s.pending[:0], text[cut:]...)
	s.write(text[:cut])
}

func (s *saver) write(text string) {
	if s.file == nil {
		s.file, s.err = createOutputFile(s.dir, s.owner)
	}
	if s.err == nil {
		s.capped = s.written+len(text) > s.limit
		var n int
		n, s.err = s.file.WriteString(text[:min(len(text), s.limit-s.written)])
		s.written += n
	}
	s.done = s.capped || s.err != nil
}

func (s *saver) finish() {
	if s.file != nil {
		if !s.done {
			s.write(s.scrub(string(s.pending)))
		}
		s.file.Close()
	}
	s.pending, s.done = nil, true
}

// location tells the model where to find the output that it was not shown.
func (s *saver) location() string {
	switch {
	case s.err != nil:
		return fmt.Sprintf("they could not be saved: %v", s.err)
	case s.capped:
		return fmt.Sprintf("the first %d bytes are in %s", s.written, s.file.Name())
	}
	return "the whole output is in " + s.file.Name()
}

func createOutputFile(dir string, owner Owner) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	prune(dir)
	return os.CreateTemp(dir, string(owner)+"*.txt")
}

// prune removes saved output that is old, or beyond the total that is kept.
func prune(dir string) {
	entries, _ := os.ReadDir(dir) // a failure only leaves old files in place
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
