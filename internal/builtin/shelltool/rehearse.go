package shelltool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
)

func rehearsal() sandbox.Policy {
	policy := sandbox.Command(false)
	policy.Discard = true
	return policy
}

// CanRehearse returns an error if this machine cannot throw away the writes of
// [Shell.Rehearse].
func (s *Shell) CanRehearse() error {
	if err := s.opts.Sandbox.Enforces(rehearsal()); err != nil {
		return fmt.Errorf("its writes cannot be thrown away here (%w)", err)
	}
	return nil
}

// Rehearse runs a command with no network, on a copy of the workspace that is then
// thrown away. It returns the start of the output, and fails as a command with
// [CheckSteps] would.
func (s *Shell) Rehearse(ctx context.Context, line string, seconds float64) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit(seconds))
	defer cancel()
	// The descriptors are standard input, output and error, and that of steps.sh.
	files, starts := make([]*os.File, 4), make([]<-chan string, 4)
	var err error
	for i := 1; i < len(files) && err == nil; i++ {
		files[i], starts[i], err = captureStart()
	}
	var p *sandbox.Process
	if err == nil {
		shell, args := s.commandLine(reportingSteps(line))
		p, err = s.opts.Sandbox.Start(sandbox.Spec{Path: shell, Args: args, Env: s.env(), Files: files}, rehearsal())
	}
	for _, f := range files {
		f.Close() // harmless on nil
	}
	if err != nil {
		return "", err
	}
	select {
	case <-p.Done():
		if exit := p.Wait(); exit.Code != 0 && !foundNothing(line, exit.Code) {
			err = errors.New(describeExit(exit))
		}
	case <-ctx.Done():
		err = ctx.Err()
	}
	p.Stop()
	stdout, stderr, report := <-starts[1], <-starts[2], <-starts[3]
	return joinLines(stdout, stderr), cmp.Or(err, failedStep(line, report, stdout, stderr))
}

// captureStart returns a pipe to write to. Once every writer has closed it, the
// channel gives the start of what was written.
func captureStart() (*os.File, <-chan string, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	captured := make(chan string, 1)
	go func() {
		defer r.Close()
		start, _ := io.ReadAll(io.LimitReader(r, limits.KeptOutputBytes)) // the exit code tells of a failure
		_, _ = io.Copy(io.Discard, r)
		captured <- string(start)
	}()
	return w, captured, nil
}
