package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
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
		if call, _, found = s.lastCall(); !found {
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

// lastCall returns the conversation's latest command or program that succeeded, with
// the prompt of its turn.
func (s *Session) lastCall() (call store.Call, prompt string, found bool) {
	// The results of the step under way are not in the history yet.
	if call, found = s.currentTurn().Last(); found || s.Conversation() == nil {
		return call, s.currentTurn().prompt.Text, found
	}
	succeeded := map[string]bool{}
	for _, m := range slices.Backward(s.Conversation().Messages()) {
		if found && m.Level != "" { // only a turn's prompt has a level
			return call, m.Text, true
		}
		if m.Role == llm.Tool {
			succeeded[m.CallID] = !m.IsError
		}
		for _, stored := range slices.Backward(m.Calls) {
			if e := s.registry.Describe(stored); !found && succeeded[stored.ID] && (e.Name == recall.Command || e.Name == recall.Program) {
				call, found = store.Call{Tool: e.Name, Input: e.Arguments}, true
			}
		}
	}
	return call, "", found
}

// jobToKeep returns the latest turn that ran a command or a program, and what names its
// call. The call is the one that did the work if the turn was recorded, and else its last.
func (s *Session) jobToKeep(ctx context.Context) (job store.Job, from string) {
	call, prompt, _ := s.lastCall()
	job, found, _ := s.store.LastJob(ctx, s.ID()) // without one, "last" will do
	if found && job.Plugin.Tool != job.Call.Tool && strings.HasPrefix(prompt, strings.TrimSuffix(job.Prompt, "…")) {
		return job, recall.Handle(job)
	}
	return store.Job{Prompt: prompt, Call: call}, "last"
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

// Keep saves the call that did the conversation's latest job as a plugin. Line is
// "NAME", then any of "ARG=TEXT" for a command's varying parts, a handle, and words
// that describe it. With no ARG, the values of the job's prompt become the inputs.
func (s *Session) Keep(ctx context.Context, line string) tools.Result {
	args := struct {
		Name        string            `json:"name"`
		From        string            `json:"from"`
		Description string            `json:"description,omitempty"`
		Inputs      map[string]string `json:"inputs,omitempty"`
	}{Inputs: map[string]string{}}
	var job store.Job
	job, args.From = s.jobToKeep(ctx)
	for _, m := range regexp.MustCompile(`(\w+)=(?:"([^"]*)"|'([^']*)'|(\S+))|\S+`).FindAllStringSubmatch(line, -1) {
		switch {
		case m[1] != "":
			args.Inputs[m[1]] = m[2] + m[3] + m[4]
		case args.Name == "":
			args.Name = m[0]
		case recall.ParseHandle(m[0]) != 0:
			args.From = m[0]
			job, _, _ = s.store.Job(ctx, s.Principal(), recall.ParseHandle(m[0])) // the call says if there is none
		default:
			args.Description = strings.TrimSpace(args.Description + " " + m[0])
		}
	}
	if len(args.Inputs) == 0 && job.Call.Tool == recall.Command {
		args.Inputs = keep.Inputs(job.Call.Input, recall.Values(job.Prompt))
	}
	if args.Description == "" && job.Call.Tool == recall.Command {
		args.Description = "Does jobs such as: " + store.Title(job.Prompt)
	}
	data, _ := json.Marshal(args) // strings always encode
	existed := s.pluginPath(args.Name) != ""
	res := s.Call(ctx, "forge_plugin", data)
	switch {
	case !res.IsError:
		usage := "/" + args.Name
		for _, name := range slices.Sorted(maps.Keys(args.Inputs)) {
			usage += fmt.Sprintf(" %s=%q", name, args.Inputs[name])
		}
		if job.Call.Tool == recall.Program {
			usage += " ARGUMENTS"
		}
		subject := s.registry.Describe(llm.Call{Name: job.Call.Tool, Arguments: job.Call.Input}).Subject
		s.notice("plugin", "%s runs: %s\nTo run it: %s", args.Name, store.Title(subject), usage)
	case existed && !res.Refused:
		s.notice("plugin", "%s exists, and an update must pass its examples. To replace it, first run: /plugins remove %[1]s", args.Name)
	}
	return res
}
