package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// Keys of a conversation's stored state.
const (
	// turnsKey holds when each turn that was not rewound started.
	turnsKey = "turns"
	// undoneKey holds what the model has yet to hear about undo and redo. It is
	// stored because another process may do the undoing.
	undoneKey = "undone"
)

func (a *Agent) wireUndo() {
	a.undo = snapshot.New(snapshot.Options{Dirs: a.Dirs, Notify: a.notifier("undo")})
	a.onClose(a.undo.Close)
}

// undoable runs f as one turn of the undo history. What names it for the user.
func (a *Agent) undoable(what string, f func()) {
	a.undo.Begin(a.label(what))
	defer a.endUndoable()
	f()
}

func (a *Agent) endUndoable() {
	if err := a.undo.End(); err != nil {
		a.notice("undo", "%v", err)
	}
}

func (a *Agent) label(what string) snapshot.Label {
	label := snapshot.Label{Started: time.Now()}
	if c := a.Conversation(); c != nil {
		label.Conversation = c.ID()
	}
	if !a.opts.NoSave {
		label.Prompt = store.Title(a.Scrubber.Scrub(what))
	}
	return label
}

// beforeChange saves what an allowed call may change. A call that is part of no
// turn is a turn of its own.
func (a *Agent) beforeChange(ctx context.Context, call trust.Request) (after func(), err error) {
	access := call.Access
	runsCode := access.Command != "" || slices.Contains(access.Capabilities, "write") || slices.Contains(access.Capabilities, "exec")
	// A call that says nothing of files, such as one to an MCP server, may change any.
	unknown := len(access.Writes)+len(access.Hosts)+len(access.Capabilities) == 0
	if len(access.Writes) == 0 && !runsCode && !unknown {
		return nil, nil
	}
	a.undo.Begin(a.label(call.Tool))
	if err := a.undo.BeforeChange(ctx, access.Writes, runsCode || unknown); err != nil {
		a.endUndoable()
		return nil, err
	}
	return a.endUndoable, nil
}

// runTurn runs a turn of a conversation so that it can be undone and rewound.
func (a *Agent) runTurn(ctx context.Context, conversation, prompt string, run func()) {
	if news, _ := a.Store.State(ctx, conversation, undoneKey); news != "" { // a failing store is reported when the prompt is saved
		a.Tell(news)
		_ = a.Store.SetState(ctx, conversation, undoneKey, "")
	}
	a.turnStarted.Store(time.Now().UnixMicro())
	a.undoable(prompt, run)
	a.saveReads(ctx, conversation)
}

// noteTurn records the start of a turn once its prompt has been accepted.
func (a *Agent) noteTurn(conversation string, e event.Event) {
	if e.Type == event.Level && e.Parent == "" {
		ctx := context.Background()
		starts := append(a.turnStarts(ctx, conversation), a.turnStarted.Load())
		a.setTurnStarts(ctx, conversation, starts[max(0, len(starts)-limits.RewindTurns):])
	}
}

func (a *Agent) turnStarts(ctx context.Context, conversation string) (starts []int64) {
	stored, _ := a.Store.State(ctx, conversation, turnsKey)
	_ = json.Unmarshal([]byte(stored), &starts) // with none, RewindFiles says so
	return starts
}

func (a *Agent) setTurnStarts(ctx context.Context, conversation string, starts []int64) {
	data, _ := json.Marshal(starts) // numbers always encode
	_ = a.Store.SetState(ctx, conversation, turnsKey, string(data))
}

// Undo plans to take back the file changes of the workspace's last turn.
func (a *Agent) Undo() (*snapshot.Plan, error) { return a.undo.Undo() }

// Redo plans to take back the last undo.
func (a *Agent) Redo() (*snapshot.Plan, error) { return a.undo.Redo() }

// RewindFiles plans to take back the file changes of the current conversation's
// last n turns. To take back the turns too, call it before [Agent.Rewind].
func (a *Agent) RewindFiles(ctx context.Context, n int) (*snapshot.Plan, error) {
	id := a.Conversation().ID()
	starts := a.turnStarts(ctx, id)
	if n < 1 || n > len(starts) {
		return nil, fmt.Errorf("cannot take back the files of %d turns: %d are on record", n, len(starts))
	}
	return a.undo.Rewind(id, time.UnixMicro(starts[len(starts)-n]))
}

// Rewind takes back the last n turns of the current conversation, but not their
// changes to files, and returns the prompt of the earliest.
func (a *Agent) Rewind(ctx context.Context, n int) (llm.Message, error) {
	c := a.Conversation()
	prompt, err := c.Rewind(ctx, n)
	if err == nil {
		starts := a.turnStarts(ctx, c.ID())
		a.setTurnStarts(ctx, c.ID(), starts[:max(0, len(starts)-n)])
		a.forgetReads(ctx, c.ID())
	}
	return prompt, err
}

// Apply carries out a plan, and has the model told.
func (a *Agent) Apply(plan *snapshot.Plan, how snapshot.Resolution) (*snapshot.Outcome, error) {
	out, err := plan.Apply(how)
	TellUndone(a.Store, out)
	a.Reapprove(RestoredPlugins(out))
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
func (a *Agent) Reapprove(plugins []string) {
	for _, name := range plugins {
		versions, _ := a.Forge.History(name) // with none there is nothing to approve
		for _, v := range versions {
			if v.Status == "" || v.Scope != "workspace" {
				continue
			}
			if _, err := a.Forge.Rollback(name, v.Version); err != nil {
				a.notice("undo", "%v", err)
			}
		}
	}
}

// TellUndone leaves word of an undo or redo for the conversations whose changes
// it was about. Without it a model would build on edits that are gone.
func TellUndone(s *store.Store, out *snapshot.Outcome) {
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

// Diff returns a unified diff of what the current conversation's turns changed.
func (a *Agent) Diff() (string, error) {
	diff, err := a.undo.Diff(a.Conversation().ID())
	return a.Scrubber.Scrub(diff), err
}
