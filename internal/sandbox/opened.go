package sandbox

import (
	"errors"

	"github.com/mentask-go/mentask/internal/sandbox/helper"
)

// Temp is the $TMPDIR of commands, where there are user namespaces.
const Temp = helper.PrivateTemp

// Opened is what one command may do beyond its policy. Paths are absolute, with
// links followed. Nothing here opens mentask's data folder.
type Opened struct {
	// Writable are more files and folders that it may change, less their secret
	// and protected paths.
	Writable []string
	// Secret says how a secret path is shown. With nil, all are hidden.
	Secret func(path string) Visibility
	// Repositories are the top folders of the repositories whose .git it may change,
	// less settings and hooks. Nothing that such a command starts outlives it.
	Repositories []string
	// ScratchCaches lets a read-only command build and test. What it writes to the
	// build caches ends with it.
	ScratchCaches bool
	// WithoutOutput hides the saved output of commands, which is otherwise readable.
	WithoutOutput bool
}

// Visibility says how a command sees a secret path.
type Visibility int

// The visibilities.
const (
	Hidden   Visibility = iota
	InParts             // a folder in which each entry has its own visibility
	Readable            // readable, but not writable
	Ordinary            // as if it were not secret
)

// Fixtures returns the [Opened.Secret] that shows a caller's committed fixtures
// read-only, and hides the rest.
func (s *Sandbox) Fixtures(caller string) func(path string) Visibility {
	if s.opts.Fixtures == nil {
		return nil
	}
	isFixture := s.opts.Fixtures(caller)
	return func(path string) Visibility {
		if isFixture(path) {
			return Readable
		}
		return Hidden
	}
}

// Hides lists the paths that a command would find hidden.
func (s *Sandbox) Hides(o Opened) []string { return s.hides(o) }

// Touched returns the hidden paths that a process with Exec has tried to open or stat
// since the last call. Only a limited number can be watched: unwatched lists the other
// hidden paths of the workspace.
func (p *Process) Touched() (touched, unwatched []string) {
	if p.guard == nil {
		return nil, nil
	}
	return p.guard.touched()
}

// Ports lists the TCP ports of the sandbox's loopback on which the process, or one
// that it started, listens.
func (p *Process) Ports() []int {
	if p.guard == nil {
		return nil
	}
	return p.guard.ports(p.Family)
}

// Publish lets the machine's loopback reach one of [Process.Ports], under the same
// number, for as long as the process runs.
func (p *Process) Publish(port int) error {
	if p.guard == nil {
		return errors.New("the process is not in the sandbox")
	}
	return p.guard.publish(port)
}

// MachineListens reports whether a server outside the sandbox listens on a TCP port.
func MachineListens(port int) bool { return machineListens(port) }
