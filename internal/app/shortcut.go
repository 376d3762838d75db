package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/builtin/routine"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// takesRoutines reports whether a prompt is bare text, in a session that may
// answer with no model.
func (s *Session) takesRoutines(prompt llm.Message) bool {
	return !s.sessionOpts.NoRoutines && !s.Planning() && prompt.Note == "" && len(prompt.Images) == 0
}

// shortcut returns the call that answers a prompt with no model, if one does. HandOver
// says that the model gets the prompt should that call fail.
func (s *Session) shortcut(_ context.Context, prompt llm.Message) (call llm.Call, handOver bool, err error) {
	t := s.currentTurn()
	call, t.direct, err = s.directCall(prompt)
	if !t.direct {
		call, t.routine = s.routineCall(prompt)
	}
	if call.Name != "" && err == nil {
		s.recordTurnStart(t.conversation)
	}
	return call, !t.direct, err
}

// directCall reads "/NAME ARGUMENTS", where NAME is a plugin, and no skill or custom command.
func (s *Session) directCall(prompt llm.Message) (call llm.Call, ok bool, err error) {
	name, words, ok := cutSlashCommand(prompt.Text)
	tool, _ := s.registry.Lookup(name)
	if !ok || tool.Layer != tools.Forged || prompt.Note != "" || s.Planning() ||
		slices.ContainsFunc(s.project.Invocable(), func(d project.Definition) bool { return strings.EqualFold(d.Name, name) }) {
		return call, false, nil
	}
	call.Name = name
	call.Arguments, err = routine.Arguments(name, tool.Schema, words)
	return call, true, err
}

// routineCall returns the call of the first accepted routine that matches, with its template.
func (s *Session) routineCall(prompt llm.Message) (call llm.Call, template string) {
	if !s.takesRoutines(prompt) {
		return call, ""
	}
	for _, plugin := range slices.Sorted(maps.Keys(s.trust.Approvals(routineKind))) {
		f, err := s.readRoutines(plugin)
		if err != nil {
			s.warner("routine")(err.Error())
		}
		for _, r := range f.routines {
			input, ok := r.Match(prompt.Text)
			if ok && s.trust.Approved(f.item) {
				return llm.Call{Name: plugin, Arguments: input}, r.Template
			} else if ok {
				s.warner("trust")(fmt.Sprintf("the routines of %s are held back, so the model answers; review them with `mentask trust`", plugin))
			}
		}
	}
	return call, ""
}

// ConnectFor is [Session.Connect] for a single prompt, which needs a model only if
// no routine or plugin answers it.
func (s *Session) ConnectFor(ctx context.Context, prompt llm.Message) error {
	return s.connect(ctx, func() bool {
		_, direct, _ := s.directCall(prompt) // the turn reports bad arguments
		call, _ := s.routineCall(prompt)
		return direct || call.Name != ""
	})
}

// noModel stands in for a model that could not be opened, where routines may do without.
type noModel struct{ why error }

func (noModel) Model() llm.Model { return llm.Model{} }

func (m noModel) Stream(context.Context, llm.Request, func(llm.Delta)) (llm.Reply, error) {
	return llm.Reply{}, m.why
}
