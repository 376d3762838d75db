package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

func (s *session) diff(context.Context, string) error {
	diff, err := s.agent.Diff()
	if diff != "" {
		s.screen.Show(func(t *transcript.Transcript) { t.Diff(diff); t.DiffSummary(diff) })
	} else if err == nil || errors.Is(err, snapshot.ErrNothing) {
		s.note("This conversation has changed no file.")
		return nil
	}
	return err
}

func (s *session) undo(ctx context.Context, _ string) error {
	plan, err := s.agent.Undo()
	if err != nil {
		return err
	}
	return s.applyUndo(ctx, plan, "Undone; /redo brings it back")
}

func (s *session) redo(ctx context.Context, _ string) error {
	plan, err := s.agent.Redo()
	if err != nil {
		return err
	}
	return s.applyUndo(ctx, plan, "Redone")
}

// rewind restores the files before the conversation, so that nothing has changed if the
// user cancels at a conflict.
func (s *session) rewind(ctx context.Context, _ string) error {
	menu := screen.Menu{Title: "Go back to before which prompt?"}
	for _, m := range slices.Backward(s.agent.Conversation().Messages()) {
		if m.Level != "" { // it starts a turn
			menu.Items = append(menu.Items, screen.Item{Name: m.Text})
		}
	}
	if len(menu.Items) == 0 {
		return errors.New("there is no prompt to go back to")
	}
	chosen, err := s.screen.Choose(ctx, menu)
	if err != nil {
		return err
	}
	what, err := s.pick(ctx, "Take back what?", "", "", describedItems(
		"both", "the conversation and the files", "conversation", "and keep the files", "files", "and keep the conversation"))
	if err == nil && what != "conversation" {
		err = s.rewindFiles(ctx, chosen+1)
	}
	if err == nil && what != "files" {
		if _, err = s.agent.Rewind(ctx, chosen+1); err == nil {
			s.note("Took back %s of the conversation.", transcript.Count(chosen+1, "turn"))
		}
	}
	if err == nil {
		s.screen.Draft(menu.Items[chosen].Name)
	}
	return err
}

func (s *session) rewindFiles(ctx context.Context, turns int) error {
	plan, err := s.agent.RewindFiles(ctx, turns)
	if errors.Is(err, snapshot.ErrNothing) {
		s.note("No file has changed since then.")
		return nil
	}
	if err != nil {
		return err
	}
	return s.applyUndo(ctx, plan, "Files taken back; /redo brings them back")
}

func (s *session) applyUndo(ctx context.Context, plan *snapshot.Plan, title string) error {
	how, err := s.resolveConflicts(ctx, plan)
	if err != nil {
		return err
	}
	out, err := s.agent.Apply(plan, how)
	var rows [][]string
	for _, c := range out.Changes {
		rows = append(rows, []string{c.Action, c.Path})
	}
	for _, r := range out.Left {
		rows = append(rows, []string{"left", r.Path + " (" + r.Reason + ")"})
	}
	if len(rows) > 0 {
		s.table(title, rows)
	} else if err == nil {
		s.note("No file needed to change.")
	}
	return err
}

func (s *session) resolveConflicts(ctx context.Context, plan *snapshot.Plan) (snapshot.Resolution, error) {
	if len(plan.Conflicts) == 0 {
		return snapshot.KeepMine, nil
	}
	for _, c := range plan.Conflicts {
		if s.warn("%s %s", c.Path, c.Reason); c.Diff != "" {
			s.screen.Show(func(t *transcript.Transcript) { t.Diff(c.Diff) })
		}
	}
	if plan.HeadMoved != "" {
		s.warn("%s. Going on puts files from before that into the present checkout.", plan.HeadMoved)
	}
	i, err := s.screen.Choose(ctx, screen.Menu{Title: "What about these files?", Unasked: true, Items: describedItems(
		"keep", "leave them as they are",
		"merge", "take back only the turn's own lines, where that is possible",
		"overwrite", "put back the earlier content")})
	return []snapshot.Resolution{snapshot.KeepMine, snapshot.Merge, snapshot.Overwrite}[max(i, 0)], cmp.Or(err, ctx.Err())
}
