package tui

import (
	"context"
	"errors"
	"strings"

	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// plan starts planning a task or, with none, switches planning on or off.
func (s *session) plan(ctx context.Context, task string) error {
	on := task != "" || !s.agent.Planning()
	s.setPlanning(on)
	switch {
	case task != "":
		return s.runTurn(ctx, s.attach(ctx, llm.Message{Text: task}))
	case on:
		s.note("Planning: the agent changes nothing until you accept its plan. /plan again ends that.")
	default:
		s.note("No longer planning. The mode is %s.", s.agent.Mode())
	}
	return nil
}

func (s *session) setPlanning(on bool) {
	s.agent.SetPlanning(on)
	s.screen.Update(func(st *screen.Status) { st.Planning = on })
}

// offerPlan lets the user edit the plan, and on a yes starts the work.
func (s *session) offerPlan(ctx context.Context, written string) error {
	const notYet, edit = "not yet", "edit"
	choices := describedItems(
		notYet, "keep planning, and say what to change",
		edit, "change the plan in your editor",
		"auto", "yes; edit and run sandboxed commands unasked",
		"manual", "yes; ask before edits and commands",
		"full", "yes; never ask, with no sandbox")
	for text := strings.TrimSpace(written); ; {
		i, err := s.screen.Choose(ctx, screen.Menu{Title: "Go ahead with this plan?", Items: choices, Unasked: true})
		if err != nil && !errors.Is(err, screen.ErrDismissed) {
			return err
		}
		edited := text != strings.TrimSpace(written)
		switch {
		case err != nil || choices[i].Name == notYet:
			if edited {
				s.agent.Tell("The user edited your plan to this, and has not accepted it yet:\n" + text)
			}
			return nil
		case choices[i].Name == edit:
			text = s.editPlan(ctx, text)
			continue
		}
		prompt, err := s.agent.AcceptPlan(ctx, text, edited)
		if err != nil {
			return err
		}
		s.agent.SetMode(trust.Mode(choices[i].Name))
		s.refresh(ctx)
		return s.runTurn(ctx, prompt)
	}
}

// editPlan returns the plan as it was if the editor fails or leaves it empty.
func (s *session) editPlan(ctx context.Context, text string) string {
	edited, err := s.screen.Edit(ctx, text+"\n")
	s.report(err)
	if edited = strings.TrimSpace(edited); err != nil || edited == "" || edited == text {
		return text
	}
	s.screen.Show(func(t *transcript.Transcript) { t.Markdown(edited) })
	return edited
}
