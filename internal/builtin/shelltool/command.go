package shelltool

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/tools"
)

// command is one command line that was started.
type command struct {
	*proc.Process
	launch
	shell *Shell
	// confined is nil outside the sandbox.
	confined     *sandbox.Process
	caller, line string
	// out has both streams, in the order of their lines. Only with [CheckSteps] is
	// standard error read apart, from stderr, and are exit codes read from steps.
	out, stderr, steps *output
	// addNotes adds the launch's notes to the first result only.
	addNotes sync.Once
	// running is cancelled, and ended closed, when all of the command's processes
	// are gone and all its output is read.
	running context.Context
	ended   <-chan struct{}
	// backgrounded is closed by toBackground, when the user sends the command to the
	// background.
	backgrounded chan struct{}
	toBackground func()
}

func (s *Shell) start(caller, line string, l launch) (*command, error) {
	c := &command{launch: l, shell: s, caller: caller, line: line, backgrounded: make(chan struct{})}
	c.toBackground = sync.OnceFunc(func() { close(c.backgrounded) })
	if err := c.spawn(); err != nil {
		for _, o := range c.outputs() {
			o.pipe.Close()
		}
		return nil, err
	}
	running, end := context.WithCancel(context.Background())
	c.running, c.ended = running, running.Done()
	go func() {
		defer end()
		var reading sync.WaitGroup
		for _, o := range c.outputs() {
			reading.Go(o.follow)
		}
		reading.Wait()
		<-c.Gone()
	}()
	return c, nil
}

// spawn starts the command's process, and sets the outputs that read from it.
func (c *command) spawn() (err error) {
	outputs := []**output{&c.out}
	if strings.HasSuffix(c.line, CheckSteps) {
		outputs = append(outputs, &c.stderr, &c.steps)
		c.script[slices.Index(c.script, c.line)] = reportingSteps(c.line)
	}
	files := make([]*os.File, len(outputs))
	for i, o := range outputs {
		if *o, files[i], err = c.shell.pipe(c.caller); err != nil {
			return err
		}
		defer files[i].Close()
	}
	if len(files) == 1 {
		files = append(files, files[0])
	}
	c.Process, c.confined, err = c.shell.spawn(c.launch, files...)
	return err
}

// pipe returns an output, and the file that writes to it.
func (s *Shell) pipe(caller string) (*output, *os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	scrub := func(text string) string { return s.opts.Scrub(stripANSI(text)) }
	return newOutput(r, &saver{dir: s.opts.Dirs.Output(), owner: s.opts.Owner(caller), limit: s.saveLimit, scrub: scrub}), w, nil
}

func (c *command) outputs() []*output {
	return slices.DeleteFunc([]*output{c.out, c.stderr, c.steps}, func(o *output) bool { return o == nil })
}

// spawn starts a script. Files are its standard output, its standard error, and any further descriptors.
func (s *Shell) spawn(l launch, files ...*os.File) (*proc.Process, *sandbox.Process, error) {
	shell, args := s.commandLine(l.script...)
	if l.grant.Unsandboxed {
		p, err := proc.Start(&exec.Cmd{Path: shell, Args: args, Env: l.env, Dir: s.opts.Dirs.Workspace, Stdout: files[0], Stderr: files[1], ExtraFiles: files[2:]})
		if err != nil {
			return nil, nil, fmt.Errorf("the command did not start: %w", err)
		}
		return p, nil, nil
	}
	spec := sandbox.Spec{Path: shell, Args: args, Env: l.env, Files: append([]*os.File{nil}, files...), Opened: l.opened}
	if l.asker != nil {
		spec.Judge, spec.Ports = l.asker.judgeHost, l.rights.Ports()
	}
	p, err := s.opts.Sandbox.Start(spec, sandbox.Command(l.grant.ReadOnly))
	if err != nil {
		return nil, nil, fmt.Errorf("the command did not start in the sandbox: %w; to ask to run it outside, call again with \"unsandboxed\": true", err)
	}
	return p.Process, p, nil
}

// commandLine returns the program and the arguments that run a script.
func (s *Shell) commandLine(script ...string) (path string, args []string) {
	path = s.program()
	return path, append([]string{filepath.Base(path), "-c", "--"}, script...)
}

// outcome says why a wait ended.
type outcome int

const (
	finished outcome = iota
	timedOut
	cancelled
	backgrounded
)

// await waits until a channel closes or the limit passes, and meanwhile shows the
// output. OrBackground is nil unless the command runs in the foreground, where time
// spent waiting for the user's answer does not count.
func (c *command) await(ctx context.Context, call *tools.Call, until, orBackground <-chan struct{}, limit time.Duration) outcome {
	end := time.Now().Add(limit)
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
		case <-orBackground:
			return backgrounded
		case <-tick.C:
			if c.asker != nil && c.asker.waiting.Load() > 0 && orBackground != nil {
				end = end.Add(limits.ProgressEvery)
				deadline.Reset(time.Until(end))
			}
			if text := c.out.progress(); text != "" {
				call.Emit(event.Event{Type: event.Progress, ID: call.ID, Kind: "output", Text: text})
			}
		}
	}
}

// awaitRest is called once the shell has exited. It reports whether the shell's
// children have ended too, and waits only briefly for one that holds the pipe open.
func (c *command) awaitRest() bool {
	select {
	case <-c.ended:
		return true
	case <-time.After(limits.PipeWait):
		return !slices.ContainsFunc(c.outputs(), func(o *output) bool { return !o.drain() }) && !c.GroupAlive()
	}
}

func (c *command) hasEnded() bool { return c.running.Err() != nil }

// stop ends the command with all that it started, and keeps what it printed.
func (c *command) stop() {
	c.Stop()
	for _, o := range c.outputs() {
		o.close()
	}
	<-c.ended
}

func (c *command) abort(why string) tools.Result {
	c.stop()
	return failedWith(c.partialResult(), why)
}

// takeOutput returns the output since the last call, with notes on what the sandbox
// refused or found changed.
func (c *command) takeOutput() tools.Result {
	res := tools.Result{Content: c.out.take()}
	if c.stderr != nil {
		stdout, stderr := res.Content, c.stderr.take()
		res.Content = joinLines(stdout, stderr)
		if err := failedStep(strings.TrimSuffix(c.line, CheckSteps), c.steps.take(), stdout, stderr); err != nil {
			res = failedWith(res, err.Error())
		}
	}
	c.addNotes.Do(func() { res = withNote(res, c.notes...) })
	if c.asker != nil {
		if refusals := c.asker.takeRefusals(!c.GroupAlive()); len(refusals) > 0 {
			res = failedWith(res, refusals...)
		}
	}
	if c.confined != nil {
		if err := c.confined.Sweep(); err != nil {
			return failedWith(res, fmt.Sprintf("%v; %s", err, unsandboxedAdvice))
		}
	}
	return res
}

// partialResult is the result of a command that still runs, or that was stopped.
func (c *command) partialResult() tools.Result {
	res := c.takeOutput()
	if c.confined != nil {
		notes, _ := c.hiddenPathNotes(false)
		res = withNote(res, notes...)
	}
	return res
}

// finalResult is the result of a command whose shell has exited by itself.
func (c *command) finalResult(ctx context.Context) tools.Result {
	res, exit := c.takeOutput(), c.Wait()
	hints := c.hints(ctx, res.Content, exit.Code != 0)
	switch {
	case strings.HasSuffix(c.line, CheckSteps) && foundNothing(c.line, exit.Code):
		if res.Content == "" {
			res = withNote(res, "nothing matches")
		}
	case exit.Code != 0:
		res = failedWith(res, describeExit(exit))
	case res.Content == "":
		res = withNote(res, "exit code 0, no output")
	}
	return withNote(withNote(res, hints...), c.hiddenDiffNote(res.Content))
}

func describeExit(exit proc.Exit) string {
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
