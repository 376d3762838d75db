package web

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

// snapshots returns the undo history. Reading it locks no conversation, so it works
// during a turn.
func (s *Server) snapshots() *snapshot.History {
	return snapshot.New(snapshot.Options{Dirs: s.hub.Workspace().Dirs()})
}

func (s *Server) changedTurns(_ request, c *hub.Conversation, _ none) ([]snapshot.ChangedTurn, error) {
	turns, err := s.snapshots().ChangedTurns(c.ID())
	return orEmpty(turns), err
}

type turnDiff struct {
	Diff string `json:"diff"`
}

func (s *Server) turnDiff(r request, c *hub.Conversation, _ none) (turnDiff, error) {
	diff, err := s.snapshots().TurnDiff(c.ID(), r.PathValue("turn"))
	if err == nil && diff == "" {
		err = fmt.Errorf("%w: no such turn has changes on record", hub.ErrNotFound)
	}
	return turnDiff{s.hub.Workspace().Scrub(diff)}, err
}

// direction is undo or redo.
type direction string

const (
	undo direction = "undo"
	redo direction = "redo"
)

type previewedPlan struct {
	*snapshot.Plan
	// Digest is sent back to apply the plan.
	Digest string `json:"digest"`
}

func (d direction) plan(s *app.Session) (previewedPlan, error) {
	makePlan := s.Undo
	if d == redo {
		makePlan = s.Redo
	}
	plan, err := makePlan()
	if err != nil {
		return previewedPlan{}, err
	}
	for i, c := range plan.Conflicts {
		plan.Conflicts[i].Diff = s.Scrub(c.Diff)
	}
	return previewedPlan{plan, fingerprint(plan)}, nil
}

func (d direction) preview(r request, c *hub.Conversation, _ none) (shown previewedPlan, err error) {
	err = c.Do(r.Context(), func(_ context.Context, s *app.Session) (err error) {
		shown, err = d.plan(s)
		return err
	})
	return shown, err
}

type applyRequest struct {
	// Digest, if given, must be that of the plan as it is now.
	Digest string `json:"digest,omitempty"`
	// Conflicts is "keep", "merge" or "overwrite". A plan with conflicts needs it.
	Conflicts string `json:"conflicts,omitempty"`
}

func (d direction) apply(r request, c *hub.Conversation, in applyRequest) (out *snapshot.Outcome, err error) {
	how, ok := map[string]snapshot.Resolution{"keep": snapshot.KeepMine, "merge": snapshot.Merge, "overwrite": snapshot.Overwrite}[cmp.Or(in.Conflicts, "keep")]
	if !ok {
		return nil, fmt.Errorf("%w: conflicts is keep, merge or overwrite", hub.ErrInvalid)
	}
	if how != snapshot.KeepMine && !r.who.IsOwner() {
		return nil, fmt.Errorf("%w: only the owner can touch a file that someone else has changed", hub.ErrForbidden)
	}
	err = c.Do(r.Context(), func(_ context.Context, s *app.Session) error {
		shown, err := d.plan(s)
		switch {
		case err != nil:
			return err
		case in.Digest != "" && in.Digest != shown.Digest:
			return errChanged
		case in.Conflicts == "" && len(shown.Conflicts) > 0:
			return fmt.Errorf("%w: %s %s; set conflicts to keep, merge or overwrite", hub.ErrConflict, shown.Conflicts[0].Path, shown.Conflicts[0].Reason)
		}
		if out, err = s.Apply(shown.Plan, how); err == nil || len(out.Changes) > 0 {
			c.Notify("undo", describeOutcome(out))
		}
		return err
	})
	return out, err
}

func describeOutcome(out *snapshot.Outcome) string {
	var parts []string
	for _, left := range out.Left {
		parts = append(parts, fmt.Sprintf("left %s (%s)", left.Path, left.Reason))
	}
	for _, change := range out.Changes {
		parts = append(parts, change.Action+" "+change.Path)
	}
	if more := len(parts) - limits.UndoNamed; more > 0 {
		parts = append(parts[:limits.UndoNamed], fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("The %s %s.", out.Command, cmp.Or(strings.Join(parts, ", "), "changed no file"))
}
