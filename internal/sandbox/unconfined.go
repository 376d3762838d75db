package sandbox

import (
	"cmp"
	"errors"
	"os"
	"os/exec"

	"github.com/mentask-go/mentask/internal/proc"
)

// Status describes the sandbox of this machine.
func (s *Sandbox) Status() Status { return Status{Summary: "nothing is enforced"} }

// Enforces returns nil if the kernel enforces all of p, or else says what it does not.
func (s *Sandbox) Enforces(Policy) error { return errors.New("there is no sandbox on this machine") }

// Start starts a process under as much of p as the machine enforces.
func (s *Sandbox) Start(spec Spec, p Policy) (*Process, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	files := make([]*os.File, max(3, len(spec.Files)))
	copy(files, spec.Files)
	for i, f := range files {
		files[i] = cmp.Or(f, null)
	}
	started, err := proc.Start(&exec.Cmd{
		Path: spec.Path, Args: spec.Args, Env: append([]string{}, spec.Env...), Dir: cmp.Or(p.Root, s.opts.Dirs.Workspace),
		Stdin: files[0], Stdout: files[1], Stderr: files[2], ExtraFiles: files[3:],
	})
	if err != nil {
		return nil, err
	}
	return &Process{started}, nil
}

// Close ends all confined processes.
func (s *Sandbox) Close() error { return nil }

// Refresh brings the confinement of a long-lived process up to date.
func (p *Process) Refresh() error { return nil }

// Sweep sets aside the protected paths that appeared since the last refresh.
func (p *Process) Sweep() error { return nil }

// Detach says that a command goes on in the background.
func (p *Process) Detach() {}

// Confined reports whether the kernel enforces any of the policy.
func (p *Process) Confined() bool { return false }

// Repositories lists the folders of the workspace that hold a .git.
func (s *Sandbox) Repositories() []string { return nil }
