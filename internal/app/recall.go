package app

import (
	"context"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/builtin/recall"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// turn is what a session knows of its latest turn. Apart from Turn, it is
// filled in before the turn's first call.
type turn struct {
	*recall.Turn
	conversation string
	prompt       llm.Message
	started      time.Time
	// continues is set if the prompt goes on with the turn before.
	continues bool
	// recalled is the earlier turn that the prompt resembles. Its ID is 0 if none does.
	recalled store.Job
	// routine is the template of the routine that was tried, and direct is set if
	// the user named the plugin.
	routine string
	direct  bool
}

// followTurn starts the record of a turn.
func (s *Session) followTurn(conversation string, prompt llm.Message) {
	prompt.Text = s.Scrub(prompt.Text)
	s.turn.Store(&turn{Turn: recall.Follow(s.dirs.Workspace, s.registry, prompt.Text), conversation: conversation, prompt: prompt, started: time.Now()})
}

// observeTurn stores a turn before its last event is passed on, since that may give a notice.
func (s *Session) observeTurn(e event.Event) {
	t := s.currentTurn()
	if t.Observe(e); e.Type == event.Done && e.Parent == "" {
		s.recordTurn(t)
	}
}

// currentTurn returns the latest turn of the current conversation, or an empty one.
func (s *Session) currentTurn() *turn {
	if t := s.turn.Load(); t != nil && t.conversation == s.ID() {
		return t
	}
	return &turn{Turn: recall.Follow(s.dirs.Workspace, s.registry, "")}
}

// recordTurn ignores a failing store, which was reported when the turn's steps were saved.
func (s *Session) recordTurn(t *turn) {
	for plugin, tokens := range t.Forging() {
		_ = s.store.AddForgingCost(plugin, tokens)
	}
	job, ok := t.Job()
	// An embedder who keeps the conversations could not delete what is derived from them.
	if !ok || s.sessionOpts.History != nil || s.Planning() {
		return
	}
	job.Principal, job.Conversation, job.Started, job.Family = s.Principal(), t.conversation, t.started, t.recalled.Family
	if job.Tokens == 0 && job.Good {
		job.Routine = t.routine
	}
	// A guest could not accept what their turns would propose.
	job.Teaches = job.Teaches && !s.isGuest() && t.routine == "" && !t.direct && !t.continues && s.takesRoutines(t.prompt)
	before := s.proposals(context.Background(), job.Plugin.Tool)
	if recall.Record(s.store, job) != nil || !job.Teaches {
		return
	}
	if now := s.proposals(context.Background(), job.Plugin.Tool); len(now) > len(before) {
		s.notice("plugin", "%q could be answered by %s with no model. To accept that routine: mentask routines accept %[2]s", now[0].Template, job.Plugin.Tool)
	}
}

// recallNote tells how an earlier turn like this one was done, if there is one.
func (s *Session) recallNote(ctx context.Context, t *turn) string {
	canCall := func(name string) bool {
		tool, ok := s.registry.Lookup(name)
		return ok && tool.Layer == tools.Forged && !s.denied(name)
	}
	// Denying forge_plugin is how the user switches off the keeping of commands and programs.
	job, found, _ := recall.Find(ctx, s.store, s.Principal(), t.prompt.Text, func(job store.Job) bool { // a failing store is reported when the prompt is saved
		doneByPlugin := job.Call.Tool == job.Plugin.Tool
		return canCall(job.Plugin.Tool) || !doneByPlugin && !s.denied("forge_plugin") && !s.denied(job.Call.Tool)
	})
	if !found {
		return ""
	}
	if !canCall(job.Plugin.Tool) {
		job.Plugin = store.Call{}
	}
	t.recalled = job
	s.notice("recall", "%s", recall.Summary(job))
	record := s.pluginRecord(ctx, job.Plugin.Tool)
	if record != "" {
		record = "Its record: " + record
	}
	// The note's advice to answer with the result does not fit an attachment or a schema.
	job.Alone = job.Alone && t.prompt.Note == ""
	return recall.Note(job, s.canForge(), record)
}

// markUndone keeps the turns that an undo took back from being recalled, until a redo.
func markUndone(s *store.Store, out *snapshot.Outcome) {
	for _, turn := range out.Turns {
		_ = s.SetJobsGood(turn.Conversation, turn.Started, turn.Started, out.Command == "redo") // the files are right either way
	}
}
