package app

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// guide returns the guidance for a prompt: a recall, or else what suits its level and the mode.
func (s *Session) guide(ctx context.Context, level, usual string) string {
	t := s.currentTurn()
	switch {
	case s.Planning(): // it has guidance of its own
		return ""
	case t.continues && t.prompt.Note != "": // so has a plan that was accepted
		return ""
	case t.continues:
		return prompt("level_going_on")
	}
	if note := s.recallNote(ctx, t); note != "" {
		return note
	}
	if s.Mode() == trust.ReadOnly && level >= "L2" {
		return prompt("level_readonly")
	}
	return usual
}

// shortenForgeTools shrinks the forge's part of the declared tools, which every request
// pays for and most conversations never use. Both tools stay within reach of
// call_tool and find_tools, and a recall spells out the call that it advises.
func (s *Session) shortenForgeTools(specs []llm.ToolSpec) []llm.ToolSpec {
	if s.lean() || regexp.MustCompile(`(?i)forg(e\b|e_|ing|ed)|plugin|\btool|run_go|reusable`).MatchString(s.currentTurn().prompt.Text) {
		return specs
	}
	for i, spec := range specs {
		if spec.Name == "forge_plugin" {
			specs[i].Description = prompt("forge_brief")
			specs[i].Schema = json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}},"additionalProperties":true}`)
		}
	}
	// Where no script may run, run_go is the only way to compute.
	noScripts := s.Mode() == trust.ReadOnly || s.Mode() == trust.Manual && s.sessionOpts.Ask == nil || s.denied("run_shell_command")
	return slices.DeleteFunc(specs, func(spec llm.ToolSpec) bool { return spec.Name == "run_go" && !noScripts })
}
