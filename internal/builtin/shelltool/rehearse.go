package shelltool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
)

func rehearsal() sandbox.Policy {
	policy := sandbox.Command(false)
	policy.Discard = true
	return policy
}

// CanRehearse says why [Shell.Rehearse] would not hold a command to a copy.
func (s *Shell) CanRehearse() error {
	if err := s.opts.Sandbox.Enforces(rehearsal()); err != nil {
		return fmt.Errorf("its writes cannot be thrown away here (%w)", err)
	}
	return nil
}

// Rehearse runs a command with no network, on a copy of the workspace that is then
// thrown away. It returns the start of the output.
func (s *Shell) Rehearse(ctx context.Context, line string, seconds float64) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit(seconds))
	defer cancel()
	r, w, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer r.Close()
	shell := s.program()
	p, err := s.opts.Sandbox.Start(sandbox.Spec{
		Path: shell, Args: []string{filepath.Base(shell), "-c", "--", line}, Env: s.env(), Files: []*os.File{nil, w, w},
	}, rehearsal())
	w.Close()
	if err != nil {
		return "", err
	}
	output := make(chan []byte, 1)
	go func() {
		start, _ := io.ReadAll(io.LimitReader(r, limits.KeptOutputBytes)) // the exit code tells of a failure
		_, _ = io.Copy(io.Discard, r)
		output <- start
	}()
	select {
	case <-p.Done():
		if exit := p.Wait(); exit.Code != 0 {
			err = errors.New(describe(exit))
		}
	case <-ctx.Done():
		err = ctx.Err()
	}
	p.Stop()
	return string(<-output), err
}
