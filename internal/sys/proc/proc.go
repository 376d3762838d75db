// Package proc starts child processes that cannot outlive mentask.
//
// A child leads a session of its own, so it has no controlling terminal, and it
// and all that it starts are stopped together. Its family is known by the
// process group and, on Linux, by a mark in the environment, which also finds
// the members that called setsid. One that leaves the group and clears its
// environment as well is lost; only the sandbox holds those.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// Exit says how a process ended.
type Exit struct {
	// Code is -1 if a signal ended it.
	Code   int
	Signal syscall.Signal
}

// ExitOf reads a wait status.
func ExitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Code: -1, Signal: status.Signal()}
	}
	return Exit{Code: status.ExitStatus()}
}

func (e Exit) String() string {
	if e.Signal != 0 {
		return fmt.Sprintf("signal %d (%s)", e.Signal, e.Signal)
	}
	return fmt.Sprintf("exit code %d", e.Code)
}

// Process is a child together with all that it starts. Its methods are safe for
// concurrent use.
type Process struct {
	pid  int
	mark Mark
	exit Exit

	done, gone chan struct{}
	forget     func()
}

// Start starts cmd, which must not have been made with a context. The process
// is waited for in the background, so do not call cmd.Wait, and take pipes from
// [StartPiped] and not from cmd.
func Start(cmd *exec.Cmd) (*Process, error) {
	if err := Watch(); err != nil {
		return nil, err
	}
	return start(cmd, &syscall.SysProcAttr{Setsid: true})
}

func start(cmd *exec.Cmd, attributes *syscall.SysProcAttr) (*Process, error) {
	mark := NewMark()
	cmd.Env, cmd.SysProcAttr = append(cmd.Environ(), string(mark)), attributes
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = limits.PipeWait
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return Adopt(cmd.Process.Pid, mark, func() Exit {
		_ = cmd.Wait() // the status says it all; a pipe that stays open is no failure
		if cmd.ProcessState == nil {
			return Exit{Code: -1, Signal: syscall.SIGKILL}
		}
		return ExitOf(cmd.ProcessState.Sys().(syscall.WaitStatus))
	}), nil
}

// StartPiped is [Start] for a server that speaks on its standard input and
// output. The caller closes both pipes.
func StartPiped(cmd *exec.Cmd) (p *Process, stdin io.WriteCloser, stdout io.ReadCloser, err error) {
	inR, inW, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer inR.Close()
	outR, outW, err := os.Pipe()
	if err != nil {
		inW.Close()
		return nil, nil, nil, err
	}
	defer outW.Close()
	cmd.Stdin, cmd.Stdout = inR, outW
	if p, err = Start(cmd); err != nil {
		inW.Close()
		outR.Close()
		return nil, nil, nil, err
	}
	return p, inW, outR, nil
}

// Run runs cmd until it exits or ctx ends, and then stops whatever is left of
// its family. The error says that it could not start, or is that of ctx.
func Run(ctx context.Context, cmd *exec.Cmd) (Exit, error) { return run(ctx, cmd, Start) }

// RunSingle is [Run] for a program that leaves no process behind when it is killed.
// On Linux the kernel kills it if mentask dies, so no watchdog is started.
func RunSingle(ctx context.Context, cmd *exec.Cmd) (Exit, error) {
	// The kernel acts when the thread that started the child ends, so that thread is kept.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return run(ctx, cmd, startSingle)
}

func run(ctx context.Context, cmd *exec.Cmd, start func(*exec.Cmd) (*Process, error)) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{Code: -1}, err
	}
	p, err := start(cmd)
	if err != nil {
		return Exit{Code: -1}, err
	}
	select {
	case <-p.Done():
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil || p.GroupAlive() {
		p.Stop()
	}
	return p.Wait(), err
}

// Adopt takes charge of a session leader that something else started for us,
// with mark, if not empty, in its environment. Wait blocks until it has exited.
func Adopt(pid int, mark Mark, wait func() Exit) *Process {
	p := &Process{pid: pid, mark: mark, done: make(chan struct{}), gone: make(chan struct{})}
	p.forget = sync.OnceFunc(func() {
		registry.remove(p)
		close(p.gone)
	})
	registry.add(p)
	go func() {
		p.exit = wait()
		if !groupExists(pid) {
			p.forget()
		}
		close(p.done)
		p.followSurvivors()
	}()
	return p
}

// followSurvivors forgets the group once it is empty, because from then on its
// number may be given to an unrelated process.
func (p *Process) followSurvivors() {
	for member := p.pid; p.GroupAlive(); {
		if member = groupMember(p.pid, member); member == 0 {
			p.forget()
			return
		}
		select {
		case <-p.gone:
		case <-time.After(limits.SurvivorPoll):
		}
	}
}

// Pid is the child's process id, and that of its group.
func (p *Process) Pid() int { return p.pid }

// Done is closed when the child itself has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Gone is closed when its process group is empty too.
func (p *Process) Gone() <-chan struct{} { return p.gone }

// Wait blocks until the child itself has exited.
func (p *Process) Wait() Exit {
	<-p.done
	return p.exit
}

// GroupAlive reports whether the process group still has members.
func (p *Process) GroupAlive() bool {
	select {
	case <-p.gone:
		return false
	default:
		return true
	}
}

// Stop sends TERM to the family, and KILL to what is left a moment later. It
// returns when they are gone.
func (p *Process) Stop() {
	p.signal(syscall.SIGTERM)
	p.signal(syscall.SIGCONT) // a stopped process would not see the TERM
	if !await(limits.StopGrace, func() bool { return !p.signal(0) }) {
		p.Kill()
	}
	p.waitAndForget()
}

// Kill ends the family at once, and returns when they are gone.
func (p *Process) Kill() {
	// Repeated, because a member may fork between being found and being killed.
	await(limits.KillWait, func() bool { return !p.signal(syscall.SIGKILL) })
	p.waitAndForget()
}

func (p *Process) waitAndForget() {
	select {
	case <-p.done:
	case <-time.After(limits.KillWait):
	}
	p.forget()
}

// signal reports whether any of the family was there to receive sig.
func (p *Process) signal(sig syscall.Signal) bool {
	group := 0
	if p.GroupAlive() && groupMember(p.pid, p.pid) != 0 {
		group = p.pid
		_ = syscall.Kill(-group, sig) // it may have ended since
	}
	return signalMarked(p.mark.entry(), group, sig) || group != 0
}

func groupExists(pgid int) bool { return !errors.Is(syscall.Kill(-pgid, 0), syscall.ESRCH) }

// await polls, ever more slowly, until done reports true or the time is up.
func await(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 200 * time.Microsecond; !done(); pause = min(2*pause, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
