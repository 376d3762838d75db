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

// Jobs lists a caller's jobs. One whose end the model has read is no longer listed.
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
		own[i].stoppedByUser.Store(true)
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

// News returns the notes on a caller's jobs that it has not had yet, and clears
// them.
func (s *Shell) News(caller string) string {
	s.jobs.mu.Lock()
	defer s.jobs.mu.Unlock()
	var news []string
	for _, j := range s.jobs.all {
		if j.caller == caller {
			news, j.news = append(news, j.news...), nil
		}
	}
	// A job's output must not be able to open or close the <mentask> tag around a
	// note.
	return strings.NewReplacer("<mentask", "< mentask", "</mentask", "< /mentask").Replace(strings.Join(news, "\n"))
}

func (js *jobs) addNews(j *job, text string) {
	js.mu.Lock()
	defer js.mu.Unlock()
	j.news = append(j.news, j.shell.opts.Scrub(text))
}

func (j *job) state() string {
	switch {
	case !j.hasEnded():
		return fmt.Sprintf("running for %v", time.Since(j.started).Round(time.Second))
	case j.stoppedByUser.Load():
		return "stopped by the user"
	case j.expired.Load():
		return "timed out"
	}
	return "ended with " + j.Wait().String()
}

// reportEnd tells the user and the model that the job has ended, unless it was
// stopped quietly.
func (j *job) reportEnd() {
	defer j.shell.opts.JobsChanged(j.caller)
	if j.stoppedQuietly.Load() {
		return
	}
	text := fmt.Sprintf("job %d %s: %.100s", j.id, j.state(), termtext.Line(j.shell.opts.Scrub(j.line)))
	if last := j.out.lastLines(); last != "" {
		text += "\n| " + strings.ReplaceAll(last, "\n", "\n| ")
	}
	if j.asker != nil {
		text = strings.Join(append([]string{text}, j.asker.peekRefusals()...), "\n")
	}
	j.shell.jobs.addNews(j, text)
	j.shell.opts.Notify(j.caller, "job", text)
}
