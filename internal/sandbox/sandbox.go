// Package sandbox starts processes that the kernel confines: shell commands and
// plugin workers. docs/security.md says what that covers and what it does not.
//
// Ask [Sandbox.Enforces] before relying on a policy. [Sandbox.Start] applies as
// much of it as the machine allows, which on macOS is nothing.
package sandbox

import (
	"os"

	"github.com/mentask-go/mentask/internal/paths"
	"github.com/mentask-go/mentask/internal/proc"
)

// Options configure a [Sandbox].
type Options struct {
	Dirs paths.Dirs
	// Secrets returns the secret paths now in force. Nil means the built-in ones.
	Secrets func() paths.Secrets
}

// Policy says what a process may do. The zero value can only compute.
type Policy struct {
	// Root is the folder that Read and Write are about, and where the process
	// starts. It defaults to the workspace.
	Root string
	// Read and Write open Root, less its secret and protected paths. Write
	// includes Read.
	Read, Write bool
	// Exec lets it start programs, which are confined as it is. It opens what
	// they need: the system's folders, toolchains, build caches and a temp folder.
	Exec bool
	// Net opens the machine's network, but not its Unix sockets.
	Net bool

	// command opens the whole file system for reading, less the secret paths.
	command bool
}

// Command is the policy of a shell command: it reads all but the secret paths,
// and has a loopback of its own. Unless readOnly, it writes the workspace and
// the build caches.
func Command(readOnly bool) Policy {
	return Policy{Read: true, Write: !readOnly, Exec: true, command: true}
}

// Spec says what to start.
type Spec struct {
	// Path is absolute. Args include the program's name.
	Path string
	Args []string
	// Env is the whole environment: nothing is inherited.
	Env []string
	// Files become descriptors 0, 1, 2, 3 and so on, with /dev/null for nil.
	// The caller closes its own copies.
	Files []*os.File
	// Memory caps the data of each process in bytes, unless it is 0.
	Memory int64
}

// Status describes the sandbox of this machine.
type Status struct {
	// Complete is set when every policy is enforced.
	Complete bool
	// Summary says in one line what is in force, and Remedy how to get the rest.
	Summary, Remedy string
}

// Sandbox confines the processes of one workspace. It starts nothing before it
// is used, and is safe for concurrent use.
type Sandbox struct {
	opts Options
}

// New returns a sandbox, which must be closed.
func New(opts Options) *Sandbox { return &Sandbox{opts: opts} }

// Process is a confined process with all that it starts.
type Process struct {
	*proc.Process
}
