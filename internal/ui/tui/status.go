package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// refresh gathers what the status line and the "/" menu show. It runs between
// pieces of work, so that drawing never waits for a disk.
func (s *session) refresh(ctx context.Context) {
	a := s.agent
	s.skills.Store(new(s.skillCommands()))
	model, mode, level, branch := a.Model().ID, a.Mode(), a.Level(), a.Project().Branch()
	planning := a.Planning()
	used, window := a.Conversation().Context()
	// A failing store is reported by the turn that cannot save.
	plan, _ := a.Plan(ctx)
	usage, _ := a.Usage(ctx)
	s.screen.Update(func(st *screen.Status) {
		st.Model, st.Mode, st.Level, st.Branch = model, mode, cmp.Or(level, st.Level), branch
		st.Used, st.Window, st.Cost = used, window, usage.Cost
		st.Planning = planning
		st.PlanDone, st.PlanSteps = planProgress(plan)
	})
}

// applyEvent updates the status from an event. The only notice that it is given says
// that the turn has read some steering.
func applyEvent(st *screen.Status, e event.Event) {
	switch e.Type {
	case event.Level:
		st.Level = e.Level
	case event.Plan:
		st.PlanDone, st.PlanSteps = planProgress(e.Plan)
	case event.Notice:
		st.Waiting = slices.DeleteFunc(st.Waiting, func(text string) bool { return strings.Contains(e.Text, text) })
	case event.Usage:
		if e.Parent == "" && e.Input > 0 {
			st.Used = e.Input + e.Output
		}
		if e.Cost != nil {
			total := *e.Cost
			if st.Cost != nil {
				total += *st.Cost
			}
			st.Cost = &total
		}
	}
}

func planProgress(plan []event.Step) (done, steps int) {
	for _, step := range plan {
		if step.Status == "done" {
			done++
		}
	}
	return done, len(plan)
}
