package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// undoneKey names, in a conversation's stored state, the undos and redos that the
// model has not been told of. They are stored because another process may make them.
const undoneKey = "undone"

// undoable runs f as one turn of the undo history, which lists it under title.
func (s *Session) undoable(title string, f func()) {
	s.undo.Begin(s.label(title))
	defer s.endUndoable()
	f()
}

func (s *Session) endUndoable() {
	if err := s.undo.End(); err != nil {
		s.notice("undo", "%v", err)
	}
}

func (s *Session) label(title string) snapshot.Label {
	label := snapshot.Label{Conversation: s.ID(), Started: time.Now()}
	if !s.opts.NoSave {
		label.Prompt = store.Title(s.Scrub(title))
	}
	return label
}

// beforeChange saves what an allowed call may change. A call that is part of no
// turn is a turn of its own.
func (w *Workspace) beforeChange(ctx context.Context, call trust.Request) (after func(), err error) {
	access := call.Access
	runsCode := access.Command != "" || slices.Contains(access.Capabilities, "write") || slices.Contains(access.Capabilities, "exec")
	// A call that says nothing of files, such as one to an MCP server, may change any.
	unknown := len(access.Writes)+len(access.Hosts)+len(access.Capabilities) == 0
	if len(access.Writes) == 0 && !runsCode && !unknown {
		return nil, nil
	}
	from, err := w.sessions.find(call.Session)
	if err != nil {
		return nil, err
	}
	s := from.session
	s.undo.Begin(s.label(call.Tool))
	end, err := s.undo.Start(ctx, snapshot.Call{Writes: access.Writes, Anywhere: runsCode || unknown, Endangered: w.endangered(access.Command)})
	if err != nil {
		s.endUndoable()
		return nil, err
	}
	return func() { end(); s.endUndoable() }, nil
}

// endangered lists the paths that a command line says it deletes or moves, and the
// workspace's files that it overwrites.
func (w *Workspace) endangered(command string) (all []string) {
	parts, _ := shell.Read(command, w.dirs.Workspace, w.dirs.Home) // what was understood is all that can be listed
	for _, part := range parts {
		var gone []string
		if part.Discards != nil {
			gone = slices.Clone(part.Discards.Paths)
		}
		for _, path := range part.Paths {
			switch path.Use {
			case shell.Removed:
				gone = append(gone, path.Name)
			case shell.Written:
				target := paths.Real("/", path.Name)
				if info, err := os.Lstat(target); err == nil && info.Mode().IsRegular() && paths.Within(w.dirs.Workspace, target) {
					all = append(all, target)
				}
			}
		}
		for _, path := range gone {
			dir, base := filepath.Split(path) // a link is removed, and not its target
			all = append(all, filepath.Join(paths.Real("/", dir), base))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// tellUndone has the model told of the undos and redos since its last turn.
func (s *Session) tellUndone(ctx context.Context, conversation string) {
	if news, _ := s.store.State(ctx, conversation, undoneKey); news != "" { // a failing store is reported when the prompt is saved
		s.Tell(news)
		_ = s.store.SetState(ctx, conversation, undoneKey, "")
	}
}

// Undo plans to take back the file changes of the current conversation's last turn
// that made any.
func (s *Session) Undo() (*snapshot.Plan, error) { return s.undo.Undo(s.ID()) }

// Redo plans to take back the current conversation's last undo.
func (s *Session) Redo() (*snapshot.Plan, error) { return s.undo.Redo(s.ID()) }

// Apply carries out a plan, and has the model told.
func (s *Session) Apply(plan *snapshot.Plan, how snapshot.Resolution) (*snapshot.Outcome, error) {
	out, err := plan.Apply(how)
	TellUndone(s.store, out)
	s.Reapprove(RestoredPlugins(out))
	return out, err
}

// RestoredPlugins names the workspace's plugins whose files an undo or redo changed.
func RestoredPlugins(out *snapshot.Outcome) (names []string) {
	for _, c := range out.Changes {
		if rest, ok := strings.CutPrefix(c.Path, ".mentask/plugins/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, strings.TrimSuffix(name, ".go"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Reapprove treats plugins that the user has put back as a rollback would: a
// version that was approved once is approved again. Any other stays held back.
func (w *Workspace) Reapprove(plugins []string) {
	for _, name := range plugins {
		versions, _ := w.forge.History(name) // with none there is nothing to approve
		for _, v := range versions {
			if v.Status == "" || v.Scope != "workspace" {
				continue
			}
			if _, err := w.forge.Rollback(name, v.Version); err != nil {
				w.announce("undo", "%v", err)
			}
		}
	}
}

// TellUndone stores a note of an undo or redo for the conversations whose changes
// it was about. Without it a model would build on edits that are gone.
func TellUndone(s *store.Store, out *snapshot.Outcome) {
	markUndone(s, out)
	var files []string
	for _, c := range out.Changes[:min(len(out.Changes), limits.UndoNamed)] {
		files = append(files, c.Path+" ("+c.Action+")")
	}
	if more := len(out.Changes) - len(files); more > 0 {
		files = append(files, fmt.Sprintf("and %d more", more))
	}
	ctx, told := context.Background(), map[string]bool{"": true}
	for _, turn := range out.Turns {
		if _, err := s.Find(ctx, turn.Conversation); err != nil || told[turn.Conversation] || len(files) == 0 {
			continue
		}
		told[turn.Conversation] = true
		news := fmt.Sprintf("The user ran %s on your file changes: %s. Read these again before you rely on them.", out.Command, strings.Join(files, ", "))
		earlier, _ := s.State(ctx, turn.Conversation, undoneKey)
		_ = s.SetState(ctx, turn.Conversation, undoneKey, paragraphs(earlier, news)) // the files are right either way
	}
}

// Diff returns a unified diff of what the current conversation's turns changed,
// less the files that git ignores.
func (s *Session) Diff() (string, error) {
	diff, err := s.undo.Diff(s.ID(), git.Ignored(context.Background(), s.dirs))
	return s.Scrub(diff), err
}
