// Package worker runs plugin code in a confined process and enforces its
// limits. That code never runs in the agent's own process, which a panic in a
// goroutine, endless recursion or one large allocation would end.
package worker

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/guest"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
)

// Options say what to start, and with which limits.
type Options struct {
	// Binary is a native build. Without one, the worker is an interpreter.
	Binary string
	Policy sandbox.Policy
	Env    []string
	// Hosts are the only ones that a Proxied worker may reach.
	Hosts []proxy.Target
	// Secret says how a secret path is shown. With nil, all are hidden.
	Secret func(path string) sandbox.Visibility
	// Memory and Output are limits in bytes.
	Memory, Output int64
}

// Call is one call of a plugin.
type Call struct {
	File   string
	Source []byte
	Embeds []guest.Embed
	// Entry is the function to call. With none, the plugin is only loaded.
	Entry   string
	Input   json.RawMessage
	Dir     string
	Timeout time.Duration
	// Last says that the worker will serve no other call.
	Last bool
	// Invoke serves host.Call. Print, if not nil, receives output as it comes.
	Invoke func(ctx context.Context, name string, args json.RawMessage) (string, error)
	Print  func(text string)
}

// Worker is a process that serves one version of one plugin, a call at a time.
type Worker struct {
	opts    Options
	process *sandbox.Process
	// Our ends of the three pipes.
	requests, responses, output *os.File
	incoming                    *bufio.Scanner
	loaded                      bool
	closing                     sync.Once
	// temp is nil unless the worker has a temp folder of its own.
	temp  *sandbox.View
	hosts hostGuard
}

// Start starts a worker.
func Start(sb *sandbox.Sandbox, opts Options) (*Worker, error) {
	spec := sandbox.Spec{Path: opts.Binary, Args: []string{"mentask-plugin"}, Env: opts.Env, Memory: opts.Memory}
	spec.Secret = opts.Secret
	var errs [4]error
	if opts.Binary == "" {
		spec.Path, errs[3] = os.Executable()
		spec.Args = append(spec.Args, interpreterArg)
	}
	w := &Worker{opts: opts, loaded: opts.Binary != ""}
	if w.hosts.hosts = opts.Hosts; len(opts.Hosts) > 0 {
		w.hosts.apply(&spec)
	}
	var requests, responses, output *os.File
	requests, w.requests, errs[0] = os.Pipe()
	w.responses, responses, errs[1] = os.Pipe()
	w.output, output, errs[2] = os.Pipe()
	for _, theirs := range []*os.File{requests, responses, output} {
		defer theirs.Close()
		// The programs that a plugin starts expect streams that block.
		_ = syscall.SetNonblock(int(theirs.Fd()), false)
	}
	err := errors.Join(errs[:]...)
	if err == nil {
		spec.Files = []*os.File{nil, output, output, requests, responses}
		w.process, err = sb.Start(spec, opts.Policy)
	}
	if err != nil {
		w.closePipes()
		return nil, fmt.Errorf("start a plugin worker: %w", err)
	}
	w.incoming = bufio.NewScanner(w.responses)
	w.incoming.Buffer(nil, int(opts.Output)+1<<10)
	if dir := w.process.OwnTemp(); dir != "" {
		w.temp, _ = w.process.View(dir) // without it, only the kernel bounds the folder
	}
	return w, nil
}

// View opens a folder as the worker sees it. The caller closes it.
func (w *Worker) View(dir string) (*sandbox.View, error) { return w.process.View(dir) }

// Touched returns the hidden paths that the worker has looked at since it was last asked.
func (w *Worker) Touched() []string {
	touched, _ := w.process.Touched()
	return touched
}

// Ready reports whether the worker can take a call, and brings its confinement
// up to date.
func (w *Worker) Ready() bool { return w.Alive() && w.process.Refresh() == nil }

// Alive reports whether the process still runs.
func (w *Worker) Alive() bool {
	select {
	case <-w.process.Done():
		return false
	default:
		return true
	}
}

// Close kills the worker and all that it started.
func (w *Worker) Close() {
	w.closing.Do(func() {
		w.process.Kill()
		w.closePipes()
		if w.temp != nil {
			w.temp.Close()
		}
	})
}

func (w *Worker) closePipes() {
	w.requests.Close()
	w.responses.Close()
	w.output.Close()
}

// Call returns the result, and what the plugin printed even if it failed. Past
// the time limit, the result is what the plugin still returned, if anything.
// Unless the worker is fit for another call, it is closed.
func (w *Worker) Call(ctx context.Context, c Call) (result json.RawMessage, printed string, err error) {
	tooLong := fault.New(fault.Limit, "the plugin passed its time limit of %s and was stopped; do less in one call, or give it more with the line //mentask:timeout or the setting plugins.timeout", c.Timeout)
	deadline := time.Now().Add(c.Timeout)
	ctx, cancel := context.WithDeadlineCause(ctx, deadline.Add(limits.PluginGrace), tooLong)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if w.temp != nil {
		go w.watchTemp(ctx, stop)
	}

	output := startCapture(w.output, int(w.opts.Output), c.Print, cancel)
	res, err := w.exchange(ctx, c, deadline)
	late, overfull := time.Now().After(deadline), w.checkTemp()
	if err != nil || res.Dirty || late {
		w.process.Kill()
		defer w.Close()
	}
	printed = output.finish()
	switch {
	case output.overflowed() && strings.Contains(printed, "fatal error: ") && strings.Contains(printed, "\ngoroutine "):
		// It was the runtime's list of a great many goroutines that did not fit.
		printed, err = explainExit("a crash", printed, c.File, w.opts.Memory)
	case errors.Is(err, bufio.ErrTooLong) || output.overflowed() || int64(len(res.Result)) > w.opts.Output:
		err = fault.New(fault.Limit, "the plugin passed its output limit of %s; return and print less, or raise plugins.max_output", fault.Size(w.opts.Output))
	case overfull != nil:
		err = overfull
	case late && (err == nil || errors.Is(err, errHungUp)):
		// The plugin's own context has ended, and it has had a moment to answer.
		if result, err = res.Result, tooLong; res.Error != "" && res.Error != context.DeadlineExceeded.Error() {
			tooLong.Message += "\nIts last error: " + res.Error
		}
	case errors.Is(err, errHungUp):
		printed, err = explainExit(w.process.Wait().String(), printed, c.File, w.opts.Memory)
	case err == nil:
		err = failureOf(res)
	}
	printed = w.hosts.appendRefusals(printed)
	if sweep := w.process.Sweep(); sweep != nil {
		err = errors.Join(err, sweep)
	}
	if err != nil {
		return result, printed, err
	}
	return res.Result, printed, nil
}

func failureOf(res guest.Response) error {
	switch stage := fault.Stage(res.Stage); stage {
	case "":
		return nil
	case fault.Input:
		return fault.New(stage, "invalid input: %s", res.Error)
	case fault.Unsupported:
		return &fault.Error{Stage: stage, Message: res.Error}
	default:
		return &fault.Error{Stage: fault.Run, Message: res.Error}
	}
}

var errHungUp = errors.New("the worker hung up")

// exchange sends the call and serves the plugin's inner calls until it answers.
// Those still running then are cancelled and awaited, so none outlives the call.
func (w *Worker) exchange(ctx context.Context, c Call, deadline time.Time) (guest.Response, error) {
	req := guest.Request{Entry: c.Entry, Input: string(c.Input), Dir: c.Dir, Timeout: c.Timeout, Memory: w.opts.Memory, InnerCalls: limits.PluginInnerCalls}
	if !c.Last {
		req.IdleMemory = limits.PluginWorkerHeap
	}
	if !w.loaded {
		req.File, req.Source, req.Embeds = c.File, string(c.Source), c.Embeds
	}
	// Only a kill stops a plugin in a busy loop. It also ends our reads and writes, so
	// this is deferred first and stays in force until the inner calls have ended.
	defer context.AfterFunc(ctx, w.process.Kill)()
	var pending sync.WaitGroup
	defer pending.Wait()
	inner, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	w.send(req)
	// The guest enforces the same limit, so only a plugin that writes to the pipe itself waits here.
	slots := make(chan struct{}, limits.PluginInnerCalls)
	for w.incoming.Scan() {
		var res guest.Response
		if err := json.Unmarshal(w.incoming.Bytes(), &res); err != nil {
			w.process.Kill()
			return res, cmp.Or(context.Cause(ctx), errors.New("the plugin wrote to a descriptor that is not its own"))
		}
		if res.ID == 0 {
			w.loaded = w.loaded || res.Stage != string(fault.Unsupported)
			return res, context.Cause(ctx)
		}
		slots <- struct{}{}
		pending.Go(func() {
			defer func() { <-slots }()
			w.send(invoke(inner, c, res))
		})
	}
	switch {
	case ctx.Err() != nil:
		return guest.Response{}, context.Cause(ctx)
	case errors.Is(w.incoming.Err(), bufio.ErrTooLong):
		return guest.Response{}, bufio.ErrTooLong
	}
	return guest.Response{}, errHungUp
}

func invoke(ctx context.Context, c Call, inner guest.Response) guest.Request {
	content, err := c.Invoke(ctx, inner.Tool, inner.Arguments)
	if err != nil {
		return guest.Request{ID: inner.ID, Content: err.Error(), IsError: true}
	}
	return guest.Request{ID: inner.ID, Content: content}
}

// send ignores errors: if the worker has exited, reading its answer fails.
func (w *Worker) send(req guest.Request) {
	line, _ := json.Marshal(req)
	_, _ = w.requests.Write(append(line, '\n'))
}
