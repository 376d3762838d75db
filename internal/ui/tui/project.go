package tui

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// shell runs a command for the user, with no approval and outside the sandbox.
func (s *session) shell(ctx context.Context, line string) error {
	if line == "" {
		return errors.New("give a command after the !, as in: !git status")
	}
	s.screen.Show(func(t *transcript.Transcript) { t.FullOutput = true })
	res := s.callTool(ctx, "run_shell_command", map[string]any{"command": line, "unsandboxed": true, "timeout": limits.UserCommand.Seconds()})
	s.screen.Show(func(t *transcript.Transcript) { t.FullOutput = false })
	if !res.Refused {
		s.agent.Tell(fmt.Sprintf("The user ran `%s`:\n%s", line, res.Content))
	}
	return nil
}

func (s *session) callTool(ctx context.Context, tool string, args map[string]any) tools.Result {
	data, _ := json.Marshal(args) // strings, numbers and booleans always encode
	return s.agent.Call(ctx, tool, data)
}

func (s *session) memory(ctx context.Context, note string) error {
	if words, ok := strings.CutPrefix(note, "forget "); ok {
		s.callTool(ctx, "memory", map[string]any{"forget": words})
		return nil
	}
	if note != "" {
		if !s.callTool(ctx, "memory", map[string]any{"note": note}).IsError {
			s.agent.Tell("The user saved a note: " + note)
		}
		return nil
	}
	if notes := s.agent.Project().Notes(); len(notes) > 0 {
		s.screen.Show(func(t *transcript.Transcript) { t.Markdown("- " + strings.Join(notes, "\n- ")) })
		s.note("These are in .mentask/memory.md. /memory NOTE adds one, /memory forget WORDS removes one.")
	} else {
		s.note("There are no notes yet. /memory NOTE adds one.")
	}
	return nil
}

// skillCommands lists the skills and custom commands.
func (s *session) skillCommands() []command {
	var commands []command
	for _, d := range s.agent.Project().Invocable() {
		run := func(s *session, ctx context.Context, args string) error {
			prompt, ok := s.agent.Expand(ctx, "/"+d.Name+" "+args)
			if !ok {
				return fmt.Errorf("the %s %s is gone", d.Kind, d.Name)
			}
			attached := s.attach(ctx, llm.Message{Text: args})
			prompt.Note, prompt.Images = prompt.Note+attached.Note, attached.Images
			return s.runTurn(ctx, prompt)
		}
		commands = append(commands, command{name: d.Name, args: d.Hint, about: d.Description, run: run, activity: screen.Working})
	}
	return commands
}

func (s *session) initProject(context.Context, string) error {
	created, err := config.Init(s.agent.Dirs())
	switch {
	case err != nil:
	case created:
		s.note("Created .mentask/config.toml. Edit it, then /trust puts it in force.")
	default:
		s.note(".mentask/config.toml exists already, and was left as it is.")
	}
	return err
}
