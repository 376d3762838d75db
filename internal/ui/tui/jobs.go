package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/shelltool"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// jobs is /jobs: it lists the background jobs, shows one, or stops one.
func (s *session) jobs(_ context.Context, args string) error {
	all := s.agent.Jobs()
	if args == "" {
		s.listJobs(all)
		return nil
	}
	words := strings.Fields(strings.ToLower(args))
	stop := slices.Contains(words, "stop")
	words = slices.DeleteFunc(words, func(word string) bool { return word == "stop" || word == "show" })
	i := slices.IndexFunc(all, func(j shelltool.Job) bool {
		return len(words) == 1 && words[0] == strconv.Itoa(j.ID) || len(words) == 0 && len(all) == 1
	})
	switch {
	case i < 0:
		return fmt.Errorf("/jobs %s names no job: /jobs lists them, /jobs N shows one and /jobs stop N stops it", args)
	case !stop:
		s.note("job %d, %s: %s\n%s", all[i].ID, all[i].State, termtext.Line(all[i].Command), all[i].Last)
	case !s.agent.StopJob(all[i].ID):
		s.note("Job %d has ended already.", all[i].ID)
	}
	return nil
}

func (s *session) listJobs(all []shelltool.Job) {
	if len(all) == 0 {
		s.note("No jobs. Ctrl+b sends a running command to the background.")
		return
	}
	var rows [][]string
	for _, j := range all {
		rows = append(rows, []string{strconv.Itoa(j.ID), j.State, termtext.Line(j.Command)})
	}
	s.table("Jobs (/jobs N shows one, /jobs stop N stops it)", rows)
}

func (s *session) showJobs(running int) {
	s.screen.Update(func(st *screen.Status) { st.Jobs = running })
}
