package shelltool

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/tools"
)

// job is a command that outlasted its call. It is forgotten once the model has
// been told that it ended.
type job struct {
	*command
	id      int
	started time.Time
	// These say who stopped it: its time limit, the user, or the model or the end of its conversation.
	expired, byUser, dismissed atomic.Bool
	// announced is closed once its end has been told.
	announced chan struct{}
	// news is what the model has yet to hear, under the lock of the list.
	news []string

	portsMu sync.Mutex
	offered []int
}

func (j *job) stopAfter(limit time.Duration) {
	select {
	case <-j.ended:
	case <-time.After(limit):
		j.expired.Store(true)
		j.stop()
	}
}

// dismiss stops a job of whose end nobody needs to be told.
func (j *job) dismiss() {
	j.dismissed.Store(!j.hasEnded())
	j.stop()
}

type jobs struct {
	mu   sync.Mutex
	all  []*job
	last int
}

func (js *jobs) add(c *command) *job {
	if c.confined != nil {
		c.confined.Detach()
	}
	js.mu.Lock()
	js.last++
	j := &job{command: c, id: js.last, started: time.Now(), announced: make(chan struct{})}
	js.all = append(js.all, j)
	js.mu.Unlock()
	c.shell.opts.JobsChanged(c.caller)
	go func() {
		defer close(j.announced)
		if j.door != nil {
			j.followPorts()
		}
		<-j.ended
		j.announceEnd()
	}()
	return j
}

func (js *jobs) of(session string) []*job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(js.all), func(j *job) bool { return j.caller != session })
}

// full first makes room by forgetting the oldest job that has ended.
func (js *jobs) full(session string) bool {
	own := js.of(session)
	if len(own) < limits.Jobs {
		return false
	}
	i := slices.IndexFunc(own, (*job).hasEnded)
	if i >= 0 {
		js.forget(own[i])
	}
	return i < 0
}

func (js *jobs) forget(j *job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	js.all = slices.DeleteFunc(js.all, func(other *job) bool { return other == j })
}

// stop stops and forgets the chosen jobs, side by side.
func (js *jobs) stop(chosen func(*job) bool) {
	var wg sync.WaitGroup
	defer wg.Wait()
	js.mu.Lock()
	defer js.mu.Unlock()
	js.all = slices.DeleteFunc(js.all, func(j *job) bool {
		if chosen(j) {
			wg.Go(j.dismiss)
			return true
		}
		return false
	})
}

type jobInput struct {
	Action  string  `json:"action" jsonschema:"list, read, wait or stop"`
	ID      int     `json:"id,omitempty"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds to wait, default 120"`
}

func (s *Shell) job(ctx context.Context, call *tools.Call, in jobInput) (tools.Result, error) {
	own := s.jobs.of(call.Session)
	i := slices.IndexFunc(own, func(j *job) bool { return j.id == in.ID || in.ID == 0 && len(own) == 1 })
	switch {
	case in.Action == "list":
		return tools.Result{Content: list(own)}, nil
	case in.Action != "read" && in.Action != "wait" && in.Action != "stop":
		return tools.Result{}, fmt.Errorf("there is no action %q; use list, read, wait or stop", in.Action)
	case in.Timeout < 0:
		return tools.Result{}, errNegativeTimeout
	case i < 0:
		return tools.Result{}, fmt.Errorf("there is no job %d; give the id of one of these:\n%s", in.ID, list(own))
	}
	j := own[i]
	if in.Action == "stop" && !j.hasEnded() {
		j.dismiss()
		s.jobs.forget(j)
		return withNote(j.report(), fmt.Sprintf("job %d was stopped", j.id)), nil
	}
	if in.Action == "wait" && j.await(ctx, call, j.ended, nil, timeLimit(in.Timeout)) == cancelled {
		return failedWith(j.report(), fmt.Sprintf("interrupted; job %d is still running", j.id)), nil
	}
	if !j.hasEnded() {
		return withNote(j.report(), fmt.Sprintf("job %d is still running", j.id)), nil
	}
	<-j.announced
	s.jobs.forget(j)
	if j.byUser.Load() {
		return withNote(j.report(), fmt.Sprintf("job %d was stopped by the user", j.id)), nil
	}
	if j.expired.Load() {
		return failedWith(j.report(), fmt.Sprintf("job %d timed out and was stopped", j.id)), nil
	}
	return withNote(j.result(ctx), fmt.Sprintf("job %d has ended", j.id)), nil
}

func list(own []*job) string {
	if len(own) == 0 {
		return "(no jobs)"
	}
	var b strings.Builder
	for _, j := range own {
		fmt.Fprintf(&b, "job %d, %s: %.100s\n", j.id, j.state(), termtext.Line(j.line))
	}
	return b.String()
}
