package shelltool

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// Job describes a background job to a person.
type Job struct {
	ID      int
	Command string
	// State says in words whether it runs.
	State   string
	Running bool
	// Last is the end of its output.
	Last string
}

// Jobs lists a caller's jobs, but for those whose end the model has read.
func (s *Shell) Jobs(caller string) (list []Job) {
	for _, j := range s.jobs.of(caller) {
		list = append(list, Job{j.id, s.opts.Scrub(j.line), j.state(), !j.hasEnded(), j.out.lastLines()})
	}
	return list
}

// Stop stops a job for the user, and reports whether it was running.
func (s *Shell) Stop(caller string, id int) bool {
	own := s.jobs.of(caller)
	i := slices.IndexFunc(own, func(j *job) bool { return j.id == id && !j.hasEnded() })
	if i >= 0 {
		own[i].byUser.Store(true)
		own[i].stop()
	}
	return i >= 0
}

// ToBackground makes jobs of the commands that a caller waits for, and reports
// whether there were any.
func (s *Shell) ToBackground(caller string) (found bool) {
	s.foreground.Range(func(key, _ any) bool {
		if c := key.(*command); c.caller == caller {
			c.toBackground()
			found = true
		}
		return true
	})
	return found
}

// News returns, once, what a caller has yet to hear of its jobs.
func (s *Shell) News(caller string) string {
	s.jobs.mu.Lock()
	defer s.jobs.mu.Unlock()
	var news []string
	for _, j := range s.jobs.all {
		if j.caller == caller {
			news, j.news = append(news, j.news...), nil
		}
	}
	// What a job printed must not pass for the end of our note.
	return strings.NewReplacer("<mentask", "< mentask", "</mentask", "< /mentask").Replace(strings.Join(news, "\n"))
}

func (js *jobs) tell(j *job, text string) {
	js.mu.Lock()
	defer js.mu.Unlock()
	j.news = append(j.news, j.shell.opts.Scrub(text))
}

func (j *job) state() string {
	switch {
	case !j.hasEnded():
		return fmt.Sprintf("running for %v", time.Since(j.started).Round(time.Second))
	case j.byUser.Load():
		return "stopped by the user"
	case j.expired.Load():
		return "timed out"
	}
	return "ended with " + j.Wait().String()
}

// announceEnd tells user and model, unless the model or the conversation's end stopped the job.
func (j *job) announceEnd() {
	defer j.shell.opts.JobsChanged(j.caller)
	if j.dismissed.Load() {
		return
	}
	text := fmt.Sprintf("job %d %s: %.100s", j.id, j.state(), termtext.Line(j.shell.opts.Scrub(j.line)))
	if last := j.out.lastLines(); last != "" {
		text += "\n| " + strings.ReplaceAll(last, "\n", "\n| ")
	}
	if j.door != nil {
		text = strings.Join(append([]string{text}, j.door.peekRefusals()...), "\n")
	}
	j.shell.jobs.tell(j, text)
	j.shell.opts.Notify(j.caller, "job", text)
}
