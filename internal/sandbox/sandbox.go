// Package sandbox starts processes that the kernel confines: shell commands and
// plugin workers. docs/sandbox.md says what that covers and what it does not.
//
// Ask [Sandbox.Enforces] before relying on a policy. [Sandbox.Start] applies as
// much of it as the machine allows, which on macOS is nothing.
package sandbox

import (
	"cmp"
	"os"
	"os/exec"

	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// Options configure a [Sandbox].
type Options struct {
	Dirs paths.Dirs
	// Secrets returns the secret paths now in force. Nil means the built-in ones.
	Secrets func() paths.Secrets
	// Protected returns more paths to keep read-only, if they exist. It may be nil.
	Protected func() []string
	// Tracks reports whether the repository at root tracks a file below dir. With
	// nil, it is taken to.
	Tracks func(root, dir string) bool
	// Fixtures returns a test for the secret paths that a caller's programs may read
	// all the same, because they are committed. It may be nil.
	Fixtures func(caller string) func(path string) bool
	// Dialer makes the connections of the sandbox's proxy.
	Dialer proxy.Dialer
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
	// Proxied gives it an empty network of its own, from which only the proxy and
	// [Spec.Ports] lead out. It needs [Spec.Judge], and means nothing beside Net.
	Proxied bool
	// Discard shows it a copy of Root that ends with it, with the files of the
	// folder Over, if that is set, laid on top. [Process.View] opens the copy.
	Discard bool
	Over    string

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
	// Judge decides on each connection that a command or a Proxied process makes
	// through the proxy, which HTTP_PROXY and the like then name.
	Judge proxy.Judge
	// Ports of the machine's loopback are forwarded to the process's own, as plain
	// TCP and without asking Judge.
	Ports []int
	Opened
}

// Status describes the sandbox of this machine.
type Status struct {
	// Complete is set when every policy is enforced.
	Complete bool
	// Summary says in one line what is in force, and Remedy how to get the rest.
	Summary, Remedy string
	// Profile, if set, is the AppArmor profile that Remedy speaks of.
	Profile string
}

// Sandbox confines the processes of one workspace. It starts nothing before it
// is used, and is safe for concurrent use.
type Sandbox struct {
	opts Options
	platform
}

// New returns a sandbox, which must be closed.
func New(opts Options) *Sandbox {
	if opts.Secrets == nil {
		opts.Secrets = func() paths.Secrets { return opts.Dirs.Secrets() }
	}
	return &Sandbox{opts: opts}
}

// Status describes the sandbox of this machine.
func (s *Sandbox) Status() Status { return s.status() }

// Enforces returns nil if the kernel enforces all of p, or else says what it does not.
func (s *Sandbox) Enforces(p Policy) error { return s.enforcementGap(s.normalize(p)) }

// Start starts a process under as much of p as the machine enforces.
func (s *Sandbox) Start(spec Spec, p Policy) (*Process, error) {
	files := make([]*os.File, max(3, len(spec.Files)))
	copy(files, spec.Files)
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	for i, f := range files {
		files[i] = cmp.Or(f, null)
	}
	spec.Files = files
	return s.start(spec, s.normalize(p))
}

func (s *Sandbox) normalize(p Policy) Policy {
	p.Root, p.Read = paths.Real(s.opts.Dirs.Workspace, p.Root), p.Read || p.Write
	return p
}

func startUnconfined(spec Spec, p Policy) (*Process, error) {
	if p.Discard {
		return nil, ErrCannotDiscard
	}
	started, err := proc.Start(&exec.Cmd{
		Path: spec.Path, Args: spec.Args, Dir: p.Root,
		Env:   append([]string{}, spec.Env...), // nil would inherit ours
		Stdin: spec.Files[0], Stdout: spec.Files[1], Stderr: spec.Files[2], ExtraFiles: spec.Files[3:],
	})
	if err != nil {
		return nil, err
	}
	return &Process{Process: started}, nil
}

// Repositories lists the folders of the workspace that hold a .git, where the
// sandbox keeps track of them.
func (s *Sandbox) Repositories() []string { return s.repositories() }

// Close ends what still runs in the sandbox's namespaces, and frees the rest.
func (s *Sandbox) Close() error {
	s.close()
	return nil
}

// Process is a confined process with all that it starts.
type Process struct {
	*proc.Process
	// guard is nil if nothing is enforced.
	guard   guard
	ownTemp string
}

// guard keeps secret paths hidden and protected paths read-only while a process runs.
// Its methods are documented on [Process].
type guard interface {
	refresh() error
	sweep() error
	detach()
	touched() (touched, unwatched []string)
	ports(family func() []int) []int
	publish(port int) error
}

// Confined reports whether the kernel enforces any of the policy.
func (p *Process) Confined() bool { return p.guard != nil }

// Refresh is for a long-lived process that is about to be given work. It covers
// the secret and protected paths that have appeared since it started. After an
// error the process must be replaced.
func (p *Process) Refresh() error {
	if p.guard == nil {
		return nil
	}
	return p.guard.refresh()
}

// Sweep is for a process that has done its work. The kernel can protect only
// what exists, so Sweep sets aside the protected paths that were created since
// the start or the last Refresh. The error names them.
func (p *Process) Sweep() error {
	if p.guard == nil {
		return nil
	}
	return p.guard.sweep()
}

// Detach says that a command goes on in the background. From then on new secret
// and protected paths are covered as they appear, and Sweep only names the
// latter, since the user is now as likely to have made them.
func (p *Process) Detach() {
	if p.guard != nil {
		p.guard.detach()
	}
}

// Secret returns a test for the absolute paths that no confined process may open.
func (s *Sandbox) Secret() func(path string) bool { return s.opts.Secrets().Match }

// OwnTemp names the temp folder that only this process has, and that its memory
// limit bounds. It is empty for a process without one.
func (p *Process) OwnTemp() string { return p.ownTemp }
