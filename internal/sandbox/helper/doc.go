// Package helper is the process from which confined processes are started, and
// the connection to it. It knows mechanisms only; the sandbox package decides
// what goes into a [Request].
//
// The helper is this same program, running as the first process of its own
// user, mount, PID and IPC namespaces, so the kernel ends all that it started
// when it exits. For each request it confines one of its threads, forks from
// that thread and lets the thread die. That spares a second start of this
// program for each command. Where namespaces are refused it works the same way
// with Landlock and seccomp alone.
//
// It takes over in this package's init. Go initialises a package as soon as
// its imports are ready, so as long as those stay as basic as they are, the
// slow initialisers of the rest of the program never run in the helper.
package helper
