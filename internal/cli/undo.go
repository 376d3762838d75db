package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

func (e *env) undoCommand() *cobra.Command {
	return e.historyCommand("undo", "Take back the file changes of this workspace's last turn", (*snapshot.History).Undo)
}

func (e *env) redoCommand() *cobra.Command {
	var older bool
	cmd := e.historyCommand("redo", "Take back the last undo", func(h *snapshot.History, conversation string) (*snapshot.Plan, error) {
		plan, err := h.Redo(conversation)
		if err == nil && conversation == "" && !older && plan.Superseded() {
			return nil, errors.New(`nothing to redo since the last turn; "mentask redo --older" reaches what was undone before it`)
		}
		return plan, err
	})
	cmd.Flags().BoolVar(&older, "older", false, "also take back an undo that a later turn has followed")
	return cmd
}

// namedConversation is the conversation that --resume or --continue picks, if either is given.
func (e *env) namedConversation(ctx context.Context) (id string, err error) {
	if id = e.opts.Session.Resume; id == "" && !e.opts.Session.Continue {
		return "", nil
	}
	err = e.withStore(func(s *store.Store, _ string) error {
		found, err := s.Pick(ctx, id)
		if err == nil {
			id = found.ID
		}
		return err
	})
	if e.opts.Session.Resume != "" {
		return id, nil // a deleted or unsaved conversation is still known to the undo history
	}
	return id, err
}

// historyCommand reads no settings, so that a turn that broke them can be undone.
func (e *env) historyCommand(name, short string, makePlan func(h *snapshot.History, conversation string) (*snapshot.Plan, error)) *cobra.Command {
	var keep, merge, force, dryRun bool
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if keep && (merge || force) || merge && force {
				return usageErrorf("give only one of --keep, --merge and --force")
			}
			dirs, err := e.dirs()
			if err != nil {
				return err
			}
			conversation, err := e.namedConversation(cmd.Context())
			if err != nil {
				return err
			}
			plan, err := makePlan(snapshot.New(snapshot.Options{Dirs: dirs}), conversation)
			if err != nil {
				return err
			}
			how := snapshot.KeepMine
			switch {
			case dryRun:
				return e.showPlan(plan)
			case force:
				how = snapshot.Overwrite
			case merge:
				how = snapshot.Merge
			case !keep && len(plan.Conflicts) > 0:
				if how, err = e.askAboutConflicts(cmd.Context(), plan); err != nil {
					return err
				}
			}
			return e.applyPlan(plan, how)
		},
	}
	cmd.Flags().BoolVar(&keep, "keep", false, "on a conflict, keep the file as it is")
	cmd.Flags().BoolVar(&merge, "merge", false, "on a conflict, take back only the turn's lines, or else keep the file")
	cmd.Flags().BoolVarP(&force, "force", "f", false, "on a conflict, overwrite the file; the opposite command brings it back")
	cmd.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "show what would happen")
	return cmd
}

func (e *env) showPlan(plan *snapshot.Plan) error {
	if e.json {
		return e.printJSON(plan)
	}
	e.printChanges("Would "+plan.Command, plan.Turns, plan.Changes, plan.Uncovered)
	fmt.Fprint(e.stdout, conflictText(plan))
	return nil
}

func conflictText(plan *snapshot.Plan) string {
	var text strings.Builder
	for _, c := range plan.Conflicts {
		fmt.Fprintf(&text, "conflict: %s %s\n%s", termtext.Line(c.Path), c.Reason, termtext.Reveal(c.Diff))
	}
	if plan.HeadMoved != "" {
		fmt.Fprintf(&text, "%s. Going on puts files from before that into the present checkout.\n", termtext.Line(plan.HeadMoved))
	}
	return text.String()
}

func (e *env) askAboutConflicts(ctx context.Context, plan *snapshot.Plan) (snapshot.Resolution, error) {
	if e.json {
		_ = e.printJSON(plan) // the error below says more
	} else {
		for _, turn := range plan.Turns {
			fmt.Fprintf(e.stderr, "To %s %s:\n", plan.Command, turnName(turn))
		}
		fmt.Fprint(e.stderr, conflictText(plan))
	}
	if e.json || !isTerminal(e.stdin) {
		why := cmp.Or(plan.HeadMoved, "of other work in "+plan.Conflicts[0].Path)
		return 0, fmt.Errorf("no file was changed, because %s; run \"mentask %s\" with --keep, --merge or --force", termtext.Line(why), plan.Command)
	}
	word, err := e.askLine(ctx, "For these files: [k]eep them, [m]erge where the lines differ, [o]verwrite, or [c]ancel? ")
	if err != nil {
		return 0, err
	}
	for name, how := range map[string]snapshot.Resolution{"keep": snapshot.KeepMine, "merge": snapshot.Merge, "overwrite": snapshot.Overwrite} {
		if word != "" && strings.HasPrefix(name, word) {
			return how, nil
		}
	}
	return 0, errors.New("cancelled; no file was changed")
}

func (e *env) applyPlan(plan *snapshot.Plan, how snapshot.Resolution) error {
	out, err := plan.Apply(how)
	// The files matter more than telling the model, so the database may fail.
	_ = e.withStore(func(s *store.Store, _ string) error { app.TellUndone(s, out); return nil })
	if plugins := app.RestoredPlugins(out); len(plugins) > 0 && !config.InsideAgent() {
		// With settings that do not load, the plugins just wait for "mentask trust".
		_ = e.withSession(withoutNotices("plugin", "trust"), func(session *app.Session) error { session.Reapprove(plugins); return nil })
	}
	switch {
	case err != nil && len(out.Changes) == 0:
	case e.json:
		return errors.Join(err, e.printJSON(out))
	default:
		e.printChanges(map[string]string{"undo": "Undid", "redo": "Redid"}[out.Command], out.Turns, out.Changes, out.Left)
	}
	return err
}

// turnName describes a turn by its prompt, time and conversation.
func turnName(turn snapshot.Label) string {
	name := "the turn"
	if turn.Prompt != "" {
		name = `"` + termtext.Line(turn.Prompt) + `"`
	}
	name += " of " + turn.Started.Local().Format(timeLayout)
	if turn.Conversation != "" {
		name += " in conversation " + termtext.Line(turn.Conversation)
	}
	return name
}

func (e *env) printChanges(verb string, turns []snapshot.Label, changes []snapshot.Change, left []snapshot.Remark) {
	for _, turn := range turns {
		fmt.Fprintf(e.stdout, "%s %s:\n", verb, turnName(turn))
	}
	for _, c := range changes {
		fmt.Fprintf(e.stdout, "  %-8s  %s\n", c.Action, termtext.Line(c.Path))
	}
	for _, r := range left {
		fmt.Fprintf(e.stdout, "  %-8s  %s (%s)\n", "left", termtext.Line(r.Path), r.Reason)
	}
	if len(changes) == 0 {
		fmt.Fprintln(e.stdout, "  no file changed; run it again to go one step further")
	}
}
