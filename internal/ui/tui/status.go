package tui

import (
	"cmp"
	"context"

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
		st.PlanDone, st.PlanSteps = progress(plan)
	})
}
