package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// keep saves the command or program that did the last job as a plugin.
func (s *session) keep(ctx context.Context, args string) (err error) {
	if args == "" {
		if args, err = s.askRequired(ctx, screen.Field{Title: "What should the tool be called?"}); err != nil {
			return err
		}
	}
	name, _, _ := strings.Cut(args, " ")
	if _, taken := s.commandNamed(name); taken {
		return fmt.Errorf("/%s is a command already; choose another name", name)
	}
	s.agent.Keep(ctx, args) // its events show the outcome
	return nil
}

// routines lists the routines, or with "accept NAME" or "remove NAME" changes a plugin's.
func (s *session) routines(ctx context.Context, args string) (err error) {
	switch action, name, _ := strings.Cut(args, " "); action {
	case "accept":
		_, err = s.agent.AcceptRoutines(ctx, strings.TrimSpace(name))
	case "remove":
		err = s.agent.RemoveRoutines(ctx, strings.TrimSpace(name))
	case "", "list":
	default:
		err = errors.New("write /routines, /routines accept NAME or /routines remove NAME")
	}
	if err != nil {
		return err
	}
	var rows [][]string
	for _, r := range s.agent.Routines(ctx) {
		rows = append(rows, []string{r.Name, r.Status, transcript.Count(r.Runs, "run"), r.Template})
	}
	if len(rows) == 0 {
		s.note("There are no routines. One is proposed when a plugin has answered two prompts that differ only in their values.")
	} else {
		s.table("Routines", rows)
	}
	return nil
}

// pluginCommand returns the command "/NAME", if NAME is a plugin. The turn that it
// starts makes no request to a model.
func (s *session) pluginCommand(name string) (command, bool) {
	if s.skills.Load() == nil { // the agent may not be open yet
		return command{}, false
	}
	tool, _ := s.agent.Registry().Lookup(name)
	return command{name: name, activity: "Running", run: func(s *session, ctx context.Context, args string) error {
		return s.runTurn(ctx, llm.Message{Text: strings.TrimSpace("/" + name + " " + args)})
	}}, tool.Layer == tools.Forged
}

// savingFacts says what a plugin cost to make and what it has saved, as far as that is known.
func savingFacts(saving store.Saving) (facts []string) {
	if saving.Made > 0 {
		facts = append(facts, fmt.Sprintf("made for %d tokens", saving.Made))
	}
	switch {
	case saving.Saved == nil:
	case *saving.Saved < 0:
		facts = append(facts, fmt.Sprintf("%d tokens lost so far", -*saving.Saved))
	default:
		facts = append(facts, fmt.Sprintf("%d tokens saved", *saving.Saved))
	}
	return facts
}
