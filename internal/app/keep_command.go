package app

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/keep"
	"github.com/mentask-go/mentask/internal/builtin/recall"
	"github.com/mentask-go/mentask/internal/builtin/routine"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// keepRequest holds the arguments of forge_plugin that /keep sets.
type keepRequest struct {
	Name        string            `json:"name"`
	From        string            `json:"from"`
	Description string            `json:"description,omitempty"`
	Inputs      map[string]string `json:"inputs,omitempty"`
}

// parseKeep reads "NAME", then any of "ARG=TEXT", a handle or "last", and words of description.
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
	if s.pluginPath(req.Name) != "" {
		// Its routines, and whoever else calls it, would run the new command.
		text := fmt.Sprintf("there is a plugin %s already; choose another name, or first run /plugins remove %[1]s", req.Name)
		s.notice("error", "%s", text)
		return tools.Result{Content: text, IsError: true}
	}
	job := s.jobToKeep(ctx, req.From)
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
	if tool, ok := s.registry.Lookup(req.Name); ok && !res.IsError {
		subject := s.registry.Describe(llm.Call{Name: job.Call.Tool, Arguments: job.Call.Input}).Subject
		s.notice("plugin", "%s runs: %s\nTo run it: %s", req.Name, store.Title(subject), routine.Usage(req.Name, tool.Schema))
	}
	return res
}

// jobToKeep returns the job that from names. By default that is the latest turn which ran a
// command or a program. Its call is the one that did the work, or its last if it was not recorded.
func (s *Session) jobToKeep(ctx context.Context, from string) store.Job {
	if id := recall.ParseHandle(from); id != 0 {
		job, _, _ := s.store.Job(ctx, s.Principal(), id) // forge_plugin says if there is none
		return job
	}
	prompt, calls := s.lastCalls()
	job, _, _ := s.store.LastJob(ctx, s.ID()) // without one, the last call will do
	isJobs := func(c store.Call) bool { return c.Tool == job.Call.Tool && string(c.Input) == string(job.Call.Input) }
	switch {
	case from == "" && job.Plugin.Tool != job.Call.Tool && (len(calls) == 0 || slices.ContainsFunc(calls, isJobs)):
		return job // a handoff may have taken its calls out of the history
	case len(calls) == 0:
		return store.Job{}
	}
	return store.Job{Prompt: prompt, Call: calls[0]}
}
