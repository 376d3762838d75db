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
			for _, turn := range s.turnsWithCalls() {
				if len(turn.succeeded) > 0 {
					call, found = turn.succeeded[0], true
					break
				}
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

// pastTurn is a turn that ran commands or programs.
type pastTurn struct {
	prompt string
	// succeeded are those that did, the last one first.
	succeeded []store.Call
	// lastFailed is set if the turn's very last one did not, and gaveUp if one failed
	// and those after it, if any, only looked at files.
	lastFailed, gaveUp bool
}

// index returns a call's place among those that succeeded, or -1.
func (t pastTurn) index(call store.Call) int {
	return slices.IndexFunc(t.succeeded, func(c store.Call) bool { return c.Tool == call.Tool && string(c.Input) == string(call.Input) })
}

// turnsWithCalls returns the conversation's turns that ran a command or a program, the
// latest first.
func (s *Session) turnsWithCalls() (turns []pastTurn) {
	if s.Conversation() == nil {
		return nil
	}
	succeeded := map[string]bool{}
	var turn pastTurn
	endTurn := func(prompt string) {
		if turn.prompt = prompt; turn.lastFailed || len(turn.succeeded) > 0 {
			turns = append(turns, turn)
		}
		turn = pastTurn{}
	}
	for _, m := range slices.Backward(s.Conversation().Messages()) {
		if m.Level != "" { // only a turn's prompt has a level
			endTurn(m.Text)
		}
		if m.Role == llm.Tool {
			succeeded[m.CallID] = !m.IsError
		}
		for _, stored := range slices.Backward(m.Calls) {
			switch e := s.registry.Describe(stored); {
			case e.Name != recall.Command && e.Name != recall.Program:
			case succeeded[stored.ID]:
				turn.succeeded = append(turn.succeeded, store.Call{Tool: e.Name, Input: e.Arguments})
			case !slices.ContainsFunc(turn.succeeded, func(c store.Call) bool { return !recall.IsGlance(c, s.dirs.Workspace) }):
				turn.lastFailed, turn.gaveUp = turn.lastFailed || len(turn.succeeded) == 0, true
			}
		}
	}
	endTurn("") // a handoff may have taken the prompt out of the history
	return turns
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
