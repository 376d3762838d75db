package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/keep"
	"github.com/mentask-go/mentask/internal/builtin/recall"
	"github.com/mentask-go/mentask/internal/builtin/routine"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/tools"
)

// keepRequest holds the arguments of forge_plugin that /keep sets.
type keepRequest struct {
	Name        string            `json:"name"`
	From        string            `json:"from"`
	Description string            `json:"description,omitempty"`
	Inputs      map[string]string `json:"inputs,omitempty"`
	// Examples is an empty list to keep a command without a trial.
	Examples json.RawMessage `json:"examples,omitempty"`
}

// parseKeep reads "NAME", then any of "ARG=TEXT", a handle or "last", "untried", and words of description.
func parseKeep(line string) keepRequest {
	req := keepRequest{Inputs: map[string]string{}}
	for _, m := range regexp.MustCompile(`(\w+)=(?:"([^"]*)"|'([^']*)'|(\S+))|\S+`).FindAllStringSubmatch(line, -1) {
		switch {
		case m[1] != "":
			req.Inputs[m[1]] = m[2] + m[3] + m[4]
		case req.Name == "":
			req.Name = m[0]
		case recall.ParseHandle(m[0]) != 0, m[0] == "last" && req.Description == "":
			req.From = m[0]
		case m[0] == "untried" && req.Description == "":
			req.Examples = json.RawMessage("[]")
		default:
			req.Description = strings.TrimSpace(req.Description + " " + m[0])
		}
	}
	return req
}

// Keep serves /keep: it saves the call that did the conversation's latest job as a plugin.
// If line names no inputs, the values of the job's prompt become the inputs.
func (s *Session) Keep(ctx context.Context, line string) tools.Result {
	req := parseKeep(line)
	refuse := func(err error) tools.Result {
		s.notice("error", "%v", err)
		return tools.Result{Content: err.Error(), IsError: true}
	}
	if s.pluginPath(req.Name) != "" {
		// Its routines, and whoever else calls it, would run the new command.
		return refuse(fmt.Errorf("there is a plugin %s already; choose another name, or first run /plugins remove %[1]s", req.Name))
	}
	turn := s.latestTurn(pastTurn.hasCalls)
	job, err := s.jobToKeep(ctx, req.From, turn)
	if err != nil {
		return refuse(err)
	}
	if job.ID != 0 {
		req.From = recall.Handle(job)
	}
	req.From = cmp.Or(req.From, "last")
	if job.Call.Tool == recall.Command {
		req.Description = cmp.Or(req.Description, "Does jobs such as: "+store.Title(job.Prompt))
		if len(req.Inputs) == 0 {
			req.Inputs = keep.Inputs(job.Call.Input, recall.Values(job.Prompt))
		}
	}
	data, _ := json.Marshal(req) // strings always encode
	res := s.Call(ctx, "forge_plugin", data)
	tool, ok := s.registry.Lookup(req.Name)
	if !ok || res.IsError {
		return res
	}
	text := req.Name + " is kept.\nTo run it: " + routine.Usage(req.Name, tool.Schema)
	if job.Call.Tool == recall.Command {
		text = keep.Summary(req.Name, job.Call.Input, req.Inputs, s.dirs.Workspace)
	}
	if slices.IndexFunc(turn.succeeded, job.Call.Equal) > 0 {
		text += fmt.Sprintf("\nThat was not the turn's last call. If the last one gave the answer: /plugins remove %s, then /keep %[1]s last", req.Name)
	}
	s.notice("plugin", "%s", text)
	return res
}

// jobToKeep returns the job that from names. By default that is the given turn. Its
// call is the one that did the work, or its last if it was not recorded.
// It never falls back on an earlier call when the one that the user means has failed.
func (s *Session) jobToKeep(ctx context.Context, from string, turn pastTurn) (store.Job, error) {
	if id := recall.ParseHandle(from); id != 0 {
		job, _, _ := s.store.Job(ctx, s.Principal(), id) // forge_plugin says if there is none
		return job, nil
	}
	job, _, _ := s.store.LastJob(ctx, s.ID()) // without one, the last call will do
	recorded := from == "" && job.Plugin.Tool != job.Call.Tool
	// A look at files after a failure is no job, unless the user asks for it with "last".
	isJob := func(c store.Call) bool { return from != "" || !recall.IsGlance(c, s.dirs.Workspace) }
	switch {
	case recorded && slices.ContainsFunc(turn.succeeded, job.Call.Equal):
		return job, nil
	case turn.failed && !slices.ContainsFunc(turn.sinceFailure, isJob):
		return store.Job{}, errors.New("the job's command or program failed, so nothing was kept; run it until it succeeds, and then keep it")
	case turn.hasSuccess():
		return store.Job{Prompt: turn.prompt, Call: turn.succeeded[0]}, nil
	case recorded:
		return job, nil // a handoff has taken its calls out of the history
	}
	return store.Job{}, nil
}
