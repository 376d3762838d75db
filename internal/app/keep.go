package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/builtin/keep"
	"github.com/mentask-go/mentask/internal/builtin/recall"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// keepOwner is the registry's owner of the forge_plugin that takes "from". It enters
// the registry before the forge, so that its tool hides the forge's own.
const keepOwner = "keep"

func (w *Workspace) wireKeep() {
	inner, _ := w.registry.Lookup("forge_plugin")
	program, _ := w.registry.Lookup(recall.Program)
	run := inner.Run
	inner.Run = func(ctx context.Context, call *tools.Call) (tools.Result, error) {
		res, err := run(ctx, call)
		var args struct{ Name string }
		if err == nil && !res.IsError && json.Unmarshal(call.Arguments, &args) == nil {
			w.recordForged(args.Name)
		}
		return res, err
	}
	w.registry.Set(keepOwner, []tools.Tool{keep.Tool(keep.Options{
		Workspace: w.dirs.Workspace, Forge: inner, Format: program.Description, Earlier: w.earlierCall, Try: w.tryExamples, Kept: w.kept,
		CanRehearse: w.shell.CanRehearse, Rehearse: w.shell.Rehearse,
		Private: func(path string, content []byte) bool {
			return path != "" && w.needsApprovalToRead(paths.Real("/", path)) || w.Scrub(string(content)) != string(content)
		},
	})}, nil)
}

// earlierCall finds the command or program that forge_plugin's from names.
func (w *Workspace) earlierCall(ctx context.Context, callerID, from string) (store.Call, error) {
	c, err := w.sessions.find(callerID)
	if err != nil {
		return store.Call{}, err
	}
	s, id := c.session, recall.ParseHandle(from)
	call, found := store.Call{}, false
	if strings.EqualFold(from, "last") {
		if c.delegate {
			return call, errors.New(`a sub-agent has no "last"; give the source`)
		}
		// The results of the step under way are not in the history yet.
		if call, found = s.currentTurn().Last(); !found {
			if calls := s.latestTurn(pastTurn.hasSuccess).succeeded; len(calls) > 0 {
				call, found = calls[0], true
			}
			id = s.currentTurn().recalled.ID
		}
	}
	if !found {
		job, _, err := w.store.Job(ctx, s.Principal(), id)
		if call = job.Call; err != nil {
			return call, err
		}
	}
	switch {
	case call.Tool != recall.Command && call.Tool != recall.Program:
		return call, fmt.Errorf(`from is %q, which names no command or run_go program that succeeded here; run it once, and then give "last"`, from)
	case w.denied(call.Tool):
		return call, fmt.Errorf("that was a call of %s, which a rule denies", call.Tool)
	}
	return call, nil
}

// pastTurn holds the commands and programs of one turn.
type pastTurn struct {
	prompt string
	// succeeded are those that did, the last one first.
	succeeded []store.Call
	// failed is set if any did not, and sinceFailure are those after the last such.
	failed       bool
	sinceFailure []store.Call
}

func (t pastTurn) hasSuccess() bool { return len(t.succeeded) > 0 }
func (t pastTurn) hasCalls() bool   { return t.failed || t.hasSuccess() }

// latestTurn returns the conversation's latest turn that is wanted, or else an empty one.
func (s *Session) latestTurn(wanted func(pastTurn) bool) (turn pastTurn) {
	if s.Conversation() == nil {
		return turn
	}
	succeeded := map[string]bool{}
	for _, m := range slices.Backward(s.Conversation().Messages()) {
		if m.Level != "" { // only a turn's prompt has a level
			if turn.prompt = m.Text; wanted(turn) {
				return turn
			}
			turn = pastTurn{}
		}
		if m.Role == llm.Tool {
			succeeded[m.CallID] = !m.IsError
		}
		for _, stored := range slices.Backward(m.Calls) {
			switch e := s.registry.Describe(stored); {
			case e.Name != recall.Command && e.Name != recall.Program:
			case succeeded[stored.ID]:
				turn.succeeded = append(turn.succeeded, store.Call{Tool: e.Name, Input: e.Arguments})
			case !turn.failed:
				turn.failed, turn.sinceFailure = true, turn.succeeded
			}
		}
	}
	if wanted(turn) { // a handoff has taken its prompt out of the history
		return turn
	}
	return pastTurn{}
}

func (w *Workspace) tryExamples(ctx context.Context, dir string) (trials []keep.Trial) {
	for _, outcome := range w.forge.Test(ctx, dir, forge.RunOptions{}) {
		trial := keep.Trial{Result: outcome.Result}
		if outcome.Stage != "" {
			trial.Err = errors.New(outcome.Message)
		}
		trials = append(trials, trial)
	}
	return trials
}

func (w *Workspace) kept(callerID string, original, plugin store.Call) {
	if c, err := w.sessions.find(callerID); err == nil {
		c.session.currentTurn().Kept(original, plugin)
	}
	_ = w.store.SetJobsPlugin(original, plugin) // the plugin is saved either way
}
