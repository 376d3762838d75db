// Package shelltool offers run_shell_command and job. It holds no permission
// logic: it states the command, and runs it on the terms that the gate grants.
package shelltool

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Options configure a [Shell].
type Options struct {
	Dirs    paths.Dirs
	Sandbox *sandbox.Sandbox
	// Env is the environment of commands, already without provider keys.
	Env []string
	// Scrub removes secret values from text.
	Scrub func(string) string
	// Hidden says what git's diffs leave out for a call's Session: files with
	// secret names, and the globs of deny rules.
	Hidden func(session string) (secrets bool, denied []string)
	// Owner returns the owner of the output that is saved for a call's Session.
	Owner func(session string) Owner
	// Rights says what the sandbox opens to the commands of a call's Session.
	Rights func(session string) Rights
	// Gate judges what a sandboxed command turns out to need: a host, a port or a
	// path. It may be nil, and commands then have no network.
	Gate func(context.Context, trust.Request) (trust.Grant, error)
	// Notify tells the user that a job has ended (kind "job") or listens on a port
	// ("port"). JobsChanged is called when a job starts or ends.
	Notify      func(session, kind, text string)
	JobsChanged func(session string)
}

// Shell runs the commands of one workspace. It is safe for concurrent use.
type Shell struct {
	opts    Options
	env     func() []string
	program func() string
	// saveLimit is a field so that a test can reach it.
	saveLimit   int
	jobs        jobs
	pathAnswers pathAnswers
	// foreground holds, as keys, the commands that a call waits for.
	foreground sync.Map
}

// New returns a shell, which must be closed.
func New(opts Options) *Shell {
	return &Shell{
		opts:      opts,
		env:       sync.OnceValue(func() []string { return noninteractiveEnv(opts.Env, opts.Dirs.Workspace) }),
		program:   sync.OnceValue(func() string { return findShell(opts.Env, opts.Dirs.Workspace) }),
		saveLimit: limits.SavedOutputBytes,
	}
}

// Tools returns run_shell_command and job.
func (s *Shell) Tools() []tools.Tool {
	run := tools.New("run_shell_command",
		"Run bash in the workspace root: a fresh shell each time, no input or tty.",
		commandAccess, s.run)
	run.Title, run.Subject, run.Kind, run.Parallel = "Run", []string{"command"}, "command", true
	return []tools.Tool{
		run,
		tools.New("job", "List background jobs, or read the new output of one, wait for it or stop it.",
			func(context.Context, *tools.Call, jobInput) (trust.Access, error) { return trust.Access{}, nil }, s.job),
	}
}

// End stops the jobs of a conversation or a delegate that is over.
func (s *Shell) End(session string) {
	s.jobs.stop(func(j *job) bool { return j.caller == session })
	s.pathAnswers.forget(session)
}

// Close stops all jobs.
func (s *Shell) Close() error {
	s.jobs.stop(func(*job) bool { return true })
	_ = DeleteOutput(s.opts.Dirs, isAbandoned) // the next process tries again
	return nil
}

type commandInput struct {
	Command     string  `json:"command"`
	Timeout     float64 `json:"timeout,omitempty" jsonschema:"seconds, default 120"`
	Background  bool    `json:"background,omitempty" jsonschema:"run as a job"`
	Unsandboxed bool    `json:"unsandboxed,omitempty" jsonschema:"ask to leave the sandbox, only if a result says to"`
}

func commandAccess(_ context.Context, _ *tools.Call, in commandInput) (trust.Access, error) {
	var err error
	switch {
	case strings.TrimSpace(in.Command) == "":
		err = errors.New("the command is empty")
	case strings.Contains(in.Command, "\x00"):
		err = errors.New(`the command holds a NUL byte, which a shell cannot take; write printf '\0' instead`)
	case len(in.Command) > limits.CommandBytes:
		err = fmt.Errorf("the command has %d bytes and the limit is %d; put the text in a file with write_file and run that", len(in.Command), limits.CommandBytes)
	case in.Timeout < 0:
		err = errNegativeTimeout
	}
	return trust.Access{Command: in.Command, Unsandboxed: in.Unsandboxed}, err
}

var errNegativeTimeout = errors.New("the timeout is negative; give it in seconds, or leave it out")

func timeLimit(seconds float64) time.Duration {
	if seconds == 0 {
		return limits.CommandTimeout
	}
	return time.Duration(min(seconds, limits.CommandTimeoutMax.Seconds()) * float64(time.Second))
}

func (s *Shell) run(ctx context.Context, call *tools.Call, in commandInput) (tools.Result, error) {
	if in.Background && s.jobs.full(call.Session) {
		return tools.Result{}, fmt.Errorf("there are %d jobs already; stop one with the job tool first", limits.Jobs)
	}
	l := launch{script: []string{in.Command}, env: s.env(), grant: call.Grant}
	if call.Grant.ReadOnly {
		if err := s.disarmGit(ctx, in.Command, &l); err != nil {
			return tools.Result{}, err
		}
	}
	err := s.hideInDiffs(ctx, call.Session, in.Command, &l)
	if err == nil && !call.Grant.Unsandboxed {
		err = s.confine(ctx, call, &l)
	}
	if err != nil {
		return tools.Result{}, err
	}
	c, err := s.start(call.Session, in.Command, l)
	if err != nil {
		return tools.Result{}, err
	}
	if in.Background {
		return s.inBackground(ctx, call, c, in.Timeout), nil
	}
	return s.inForeground(ctx, call, c, timeLimit(in.Timeout)), nil
}

const interruptedNote = "interrupted: the command was stopped before it finished"

func (s *Shell) inForeground(ctx context.Context, call *tools.Call, c *command, limit time.Duration) tools.Result {
	s.foreground.Store(c, nil)
	defer s.foreground.Delete(c)
	outcome := c.await(ctx, call, c.Done(), c.backgrounded, limit)
	// A job's server that this command has reached is opened to the user's browser
	// now, not at the next poll.
	for _, j := range s.jobs.of(call.Session) {
		j.checkPorts()
	}
	if outcome == backgrounded && s.jobs.full(call.Session) {
		outcome = c.await(ctx, call, c.Done(), nil, limit)
	}
	switch outcome {
	case backgrounded:
		res := c.partialResult()
		return withNote(res, fmt.Sprintf("the user sent it to the background, as job %d", s.jobs.add(c).id))
	case cancelled:
		return c.abort(interruptedNote)
	case timedOut:
		return c.abort(fmt.Sprintf("timed out after %v and was stopped; give a longer timeout, or set background", limit))
	}
	if c.awaitRest() {
		return c.finalResult(ctx)
	}
	if s.jobs.full(call.Session) {
		c.stop()
		return withNote(c.finalResult(ctx), "it left processes behind, which were stopped: there are too many jobs")
	}
	res := c.finalResult(ctx)
	return withNote(res, fmt.Sprintf("it left processes running, as job %d", s.jobs.add(c).id))
}

func (s *Shell) inBackground(ctx context.Context, call *tools.Call, c *command, timeout float64) tools.Result {
	switch c.await(ctx, call, c.ended, nil, limits.JobSettle) {
	case cancelled:
		return c.abort(interruptedNote)
	case finished:
		return c.finalResult(ctx)
	}
	res := c.partialResult()
	j := s.jobs.add(c)
	if timeout == 0 {
		return withNote(res, fmt.Sprintf("running as job %d", j.id))
	}
	limit := timeLimit(timeout)
	go j.stopAfter(limit)
	return withNote(res, fmt.Sprintf("running as job %d, for at most %v", j.id, limit))
}

// withNote appends notes, in brackets to set them apart from the command's output.
func withNote(res tools.Result, notes ...string) tools.Result {
	for _, note := range notes {
		if note != "" {
			res.Content = joinLines(res.Content, "["+note+"]")
		}
	}
	return res
}

func failedWith(res tools.Result, notes ...string) tools.Result {
	res.IsError = true
	return withNote(res, notes...)
}
