package tui

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/trust"
)

func (s *session) model(ctx context.Context, name string) (err error) {
	if name == "" {
		if name, err = s.chooseModel(ctx); err != nil {
			return err
		}
	}
	if err := s.agent.SetModel(ctx, name); err != nil {
		return err
	}
	s.note("The model is %s for this session.", s.agent.Model().ID)
	return nil
}

func (s *session) chooseModel(ctx context.Context) (string, error) {
	listings, err := s.agent.Models(ctx, true)
	if err != nil {
		return "", err
	}
	current := s.agent.Model().ID
	options := describedItems(current, "in use")
	for _, l := range listings {
		if l.ID != current {
			options = append(options, screen.Item{Name: l.ID, About: describeModel(l)})
		}
	}
	const other = "another"
	name, err := s.pick(ctx, "Model", "", current, append(options, describedItems(other, "type its name; /auth adds a provider")...))
	if name == other {
		return s.askRequired(ctx, screen.Field{Title: "The model, as PROVIDER:NAME"})
	}
	return name, err
}

func describeModel(l provider.Listing) string {
	var parts []string
	if l.Window != nil {
		parts = append(parts, tokens(int64(*l.Window))+" context")
	}
	if l.Input != nil && l.Output != nil {
		parts = append(parts, fmt.Sprintf("$%g in, $%g out", *l.Input, *l.Output))
	}
	return strings.Join(parts, " · ")
}

func (s *session) mode(ctx context.Context, name string) error {
	name, err := s.pick(ctx, "Mode", name, string(s.agent.Mode()), describedItems(
		"readonly", "reads, and changes nothing",
		"manual", "asks before edits and commands",
		"auto", "edits and runs commands in the sandbox; asks before risky acts",
		"full", "never asks, and has no sandbox"))
	if err != nil {
		return err
	}
	s.agent.SetMode(trust.Mode(name))
	s.note("The mode is %s.", name)
	return nil
}

// nextMode cycles through manual, auto and readonly. It skips full, which one stray key
// must not turn on.
func (s *session) nextMode() {
	mode := trust.Manual
	switch s.agent.Mode() {
	case trust.Manual:
		mode = trust.Auto
	case trust.Auto:
		mode = trust.ReadOnly
	}
	s.agent.SetMode(mode)
	s.screen.Update(func(st *screen.Status) { st.Mode = mode })
}

func (s *session) level(ctx context.Context, name string) error {
	name, err := s.pick(ctx, "Level", name, cmp.Or(s.agent.Level(), "auto"), describedItems(
		"auto", "judge each prompt",
		"L0", "inquiry: answer directly",
		"L1", "pragmatic: act at once",
		"L2", "standard: research, then verify",
		"L3", "architect: map the code and keep a plan"))
	if err != nil {
		return err
	}
	s.screen.Update(func(st *screen.Status) { st.Level = "" })
	s.note("The level is %s.", name)
	return s.agent.SetLevel(name)
}

func (s *session) thinking(ctx context.Context, name string) error {
	const defaultEffort = "default"
	name, err := s.pick(ctx, "Thinking", name, cmp.Or(s.agent.Effort(), defaultEffort), describedItems(
		defaultEffort, "leave the effort to the service",
		"off", "answer at once", "low", "think briefly", "medium", "think", "high", "think hard",
		"show", "print the reasoning", "hide", "show only its latest line, while it lasts"))
	if err != nil {
		return err
	}
	if name == "show" || name == "hide" {
		s.screen.Show(func(t *transcript.Transcript) {
			if t.ShowReasoning = name == "show"; t.ShowReasoning {
				t.Note("Reasoning is printed.")
			} else {
				t.Note("Reasoning is not printed.")
			}
		})
		return nil
	}
	s.note("The thinking effort is %s.", name)
	return s.agent.SetEffort(strings.TrimPrefix(name, defaultEffort))
}

func (s *session) theme(ctx context.Context, name string) error {
	name, err := s.pick(ctx, "Theme", name, s.agent.Config().TUI.Theme, describedItems(
		"auto", "follow the terminal's background", "dark", "for a dark background", "light", "for a light background"))
	if err != nil {
		return err
	}
	s.screen.SetTheme(name)
	if err := config.Set(s.agent.Dirs(), "tui.theme", name); err != nil {
		return err
	}
	s.note("The theme is %s, saved in %s.", name, s.agent.Dirs().Show(s.agent.Dirs().UserConfig()))
	return nil
}
