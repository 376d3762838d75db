package app

import (
	"context"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// Download returns a whole file for a remote front end to hand over. The gate
// judges it as a read, and known secret values in it are masked.
func (s *Session) Download(ctx context.Context, path string, mostBytes int64) ([]byte, error) {
	s.refresh()
	target := paths.Real(s.dirs.Workspace, path)
	if _, err := s.check(ctx, trust.Request{Tool: "read_file", Access: trust.Access{Reads: []string{path, target}}}); err != nil {
		return nil, err
	}
	// Without the flag, opening a named pipe would wait for a writer.
	file, err := os.OpenFile(target, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
		return nil, fmt.Errorf("%s is not a file of at most %d MB", path, mostBytes>>20)
	}
	data, err := io.ReadAll(io.LimitReader(file, mostBytes))
	return []byte(s.Scrub(string(data))), err
}
