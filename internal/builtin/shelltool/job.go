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
	// These say what stopped it: its time limit, the user, or [job.stopQuietly].
	expired, stoppedByUser, stoppedQuietly atomic.Bool
	// reported is closed once [job.reportEnd] has returned.
	reported chan struct{}
	// news holds the notes that the model has not had yet. The jobs' mu guards it.
	news []string

	portsMu    sync.Mutex
	askedPorts []int
}

func (j *job) stopAfter(limit time.Duration) {
	select {
	case <-j.ended:
	case <-time.After(limit):
		j.expired.Store(true)
		j.stop()
	}
}

// stopQuietly stops a job with no notice: the model asked for that, or the
// conversation is over.
func (j *job) stopQuietly() {
	j.stoppedQuietly.Store(!j.hasEnded())
	j.stop()
}

type jobs struct {
	mu     sync.Mutex
	all    []*job
	lastID int
}

func (js *jobs) add(c *command) *job {
	if c.confined != nil {
		c.confined.Detach()
	}
	js.mu.Lock()
	js.lastID++
	j := &job{command: c, id: js.lastID, started: time.Now(), reported: make(chan struct{})}
	js.all = append(js.all, j)
	js.mu.Unlock()
	c.shell.opts.JobsChanged(c.caller)
	go func() {
		defer close(j.reported)
		if j.asker != nil {
			j.followPorts()
		}
		<-j.ended
		j.reportEnd()
	}()
	return j
}

func (js *jobs) of(session string) []*job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(js.all), func(j *job) bool { return j.caller != session })
}

// full reports whether a caller can have no more jobs. At the limit it forgets the
// oldest job that has ended, if there is one.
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

// stop stops the chosen jobs concurrently, and forgets them.
func (js *jobs) stop(chosen func(*job) bool) {
	var wg sync.WaitGroup
	defer wg.Wait()
	js.mu.Lock()
	defer js.mu.Unlock()
	js.all = slices.DeleteFunc(js.all, func(j *job) bool {
		if chosen(j) {
			wg.Go(j.stopQuietly)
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
		return tools.Result{Content: formatJobs(own)}, nil
	case in.Action != "read" && in.Action != "wait" && in.Action != "stop":
		return tools.Result{}, fmt.Errorf("there is no action %q; use list, read, wait or stop", in.Action)
	case in.Timeout < 0:
		return tools.Result{}, errNegativeTimeout
	case i < 0:
		return tools.Result{}, fmt.Errorf("there is no job %d; give the id of one of these:\n%s", in.ID, formatJobs(own))
	}
	j := own[i]
	if in.Action == "stop" && !j.hasEnded() {
		j.stopQuietly()
		s.jobs.forget(j)
		return withNote(j.partialResult(), fmt.Sprintf("job %d was stopped", j.id)), nil
	}
	if in.Action == "wait" && j.await(ctx, call, j.ended, nil, timeLimit(in.Timeout)) == cancelled {
		return failedWith(j.partialResult(), fmt.Sprintf("interrupted; job %d is still running", j.id)), nil
	}
	if !j.hasEnded() {
		return withNote(j.partialResult(), fmt.Sprintf("job %d is still running", j.id)), nil
	}
	<-j.reported
	s.jobs.forget(j)
	if j.stoppedByUser.Load() {
		return withNote(j.partialResult(), fmt.Sprintf("job %d was stopped by the user", j.id)), nil
	}
	if j.expired.Load() {
		return failedWith(j.partialResult(), fmt.Sprintf("job %d timed out and was stopped", j.id)), nil
	}
	return withNote(j.finalResult(ctx), fmt.Sprintf("job %d has ended", j.id)), nil
}

func formatJobs(own []*job) string {
	if len(own) == 0 {
		return "(no jobs)"
	}
	var b strings.Builder
	for _, j := range own {
		fmt.Fprintf(&b, "job %d, %s: %.100s\n", j.id, j.state(), termtext.Line(j.line))
	}
	return b.String()
}
