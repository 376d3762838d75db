package shelltool

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// command is one command line that was started.
type command struct {
	*proc.Process
	// confined is nil outside the sandbox.
	confined *sandbox.Process
	line     string
	grant    trust.Grant
	out      *output
	// hidesDiffs is set if git was told to leave secret files out of its diffs.
	hidesDiffs bool
	// ended is closed when nothing of it runs and all its output is read.
	ended chan struct{}
}

func (s *Shell) start(session, line string, env []string, grant trust.Grant) (*command, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	c := &command{line: line, grant: grant, ended: make(chan struct{})}
	// One pipe for both streams keeps their lines in order.
	if c.Process, c.confined, err = s.spawn([]string{line}, env, grant, w, w); err != nil {
		r.Close()
		return nil, err
	}
	c.out = newOutput(r, &saver{dir: s.opts.Dirs.Output(), owner: s.opts.Owner(session), limit: s.saveLimit, scrub: s.opts.Scrub})
	go func() {
		c.out.follow()
		<-c.Gone()
		close(c.ended)
	}()
	return c, nil
}

// spawn starts a shell with the arguments that follow its -c.
func (s *Shell) spawn(script, env []string, grant trust.Grant, stdout, stderr *os.File) (*proc.Process, *sandbox.Process, error) {
	shell := s.program()
	args := append([]string{filepath.Base(shell), "-c", "--"}, script...)
	if grant.Unsandboxed {
		p, err := proc.Start(&exec.Cmd{Path: shell, Args: args, Env: env, Dir: s.opts.Dirs.Workspace, Stdout: stdout, Stderr: stderr})
		if err != nil {
			return nil, nil, fmt.Errorf("the command did not start: %w", err)
		}
		return p, nil, nil
	}
	spec := sandbox.Spec{Path: shell, Args: args, Env: env, Files: []*os.File{nil, stdout, stderr}}
	p, err := s.opts.Sandbox.Start(spec, sandbox.Command(grant.ReadOnly))
	if err != nil {
		return nil, nil, fmt.Errorf("the command did not start in the sandbox: %w; to ask to run it outside, call again with \"unsandboxed\": true", err)
	}
	return p.Process, p, nil
}

// outcome says why a wait ended.
type outcome int

const (
	finished outcome = iota
	timedOut
	cancelled
)

// await waits for until to close, and meanwhile shows the output as it comes.
func (c *command) await(ctx context.Context, call *tools.Call, until <-chan struct{}, limit time.Duration) outcome {
	deadline, tick := time.NewTimer(limit), time.NewTicker(limits.ProgressEvery)
	defer deadline.Stop()
	defer tick.Stop()
	for {
		select {
		case <-until:
			return finished
		case <-ctx.Done():
			return cancelled
		case <-deadline.C:
			return timedOut
		case <-tick.C:
			if text := c.out.progress(); text != "" {
				call.Emit(event.Event{Type: event.Progress, ID: call.ID, Kind: "output", Text: text})
			}
		}
	}
}

// settle is for a command whose shell has exited. It reports whether the rest
// ended too, and does not wait for a child that holds the pipe open.
func (c *command) settle() bool {
	select {
	case <-c.ended:
		return true
	case <-time.After(limits.PipeWait):
		return c.out.drain() && !c.Lingers()
	}
}

func (c *command) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// stop ends the command with all that it started, and keeps what it printed.
func (c *command) stop() {
	c.Stop()
	c.out.close()
	<-c.ended
}

func (c *command) abort(why string) tools.Result {
	c.stop()
	return failedWith(c.report(), why)
}

// report gives the output that is new, and what the sandbox found changed.
func (c *command) report() tools.Result {
	res := tools.Result{Content: c.out.take()}
	if c.confined != nil {
		if err := c.confined.Sweep(); err != nil {
			return failedWith(res, fmt.Sprintf("%v; %s", err, askToLeave))
		}
	}
	return res
}

// result is the report of a command whose shell has exited by itself.
func (c *command) result() tools.Result {
	res, exit := c.report(), c.Wait()
	hint := c.hint(res.Content, exit.Code != 0)
	switch {
	case exit.Code != 0:
		res = failedWith(res, describe(exit))
	case res.Content == "":
		res = withNote(res, "exit code 0, no output")
	}
	return withNote(withNote(res, hint), c.hiddenDiffNote(res.Content))
}

func describe(exit proc.Exit) string {
	// A shell reports the signal that ended its last command as 128 plus the number.
	const signalBase, lastSignal = 128, 15
	switch sig := exit.Code - signalBase; {
	case exit.Signal != 0:
		return "killed by " + exit.String()
	case sig > 0 && sig <= lastSignal:
		return fmt.Sprintf("%v, which usually means %v", exit, proc.Exit{Signal: syscall.Signal(sig)})
	}
	return exit.String()
}
