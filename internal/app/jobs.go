package app

import (
	"slices"

	"github.com/mentask-go/mentask/internal/builtin/shelltool"
)

func (w *Workspace) noticeOfJob(callerID, kind, text string) {
	if from, err := w.sessions.find(callerID); err == nil {
		from.session.notice(kind, "%s", text)
	}
}

func (w *Workspace) jobsChanged(callerID string) {
	if from, err := w.sessions.find(callerID); err == nil && from.session.sessionOpts.Jobs != nil {
		s := from.session
		s.jobsMu.Lock()
		defer s.jobsMu.Unlock()
		s.sessionOpts.Jobs(s.runningJobs())
	}
}

func (s *Session) runningJobs() int {
	return len(slices.DeleteFunc(s.Jobs(), func(j shelltool.Job) bool { return !j.Running }))
}

// Jobs lists the conversation's background jobs.
func (s *Session) Jobs() []shelltool.Job { return s.shell.Jobs(s.ID()) }

// StopJob stops one of [Session.Jobs], and reports whether it was running.
func (s *Session) StopJob(id int) bool { return s.shell.Stop(s.ID(), id) }

// ToBackground makes jobs of the commands that the conversation waits for, and
// reports whether there were any.
func (s *Session) ToBackground() bool { return s.shell.ToBackground(s.ID()) }
