package tui

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// shell runs a command as the user's own: unasked, and outside the sandbox.
func (s *session) shell(ctx context.Context, line string) error {
	if line == "" {
		return errors.New("give a command after the !, as in: !git status")
	}
	s.screen.Show(func(t *transcript.Transcript) { t.InFull = true })
	res := s.call(ctx, "run_shell_command", map[string]any{
		"command": line, "unsandboxed": true, "timeout": limits.UserCommand.Seconds(),
	})
	s.screen.Show(func(t *transcript.Transcript) { t.InFull = false })
	if !res.Refused {
		s.agent.Tell(fmt.Sprintf("The user ran `%s`:\n%s", line, res.Content))
	}
	return nil
}

func (s *session) call(ctx context.Context, tool string, args map[string]any) tools.Result {
	data, _ := json.Marshal(args) // strings, numbers and booleans always encode
	return s.agent.Call(ctx, tool, data)
}

func (s *session) memory(ctx context.Context, note string) error {
	if words, ok := strings.CutPrefix(note, "forget "); ok {
		s.call(ctx, "memory", map[string]any{"forget": words})
		return nil
	}
	if note != "" {
		if !s.call(ctx, "memory", map[string]any{"note": note}).IsError {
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
			return s.converse(ctx, prompt)
		}
		commands = append(commands, command{name: d.Name, args: d.Hint, about: d.Description, run: run, activity: screen.Working})
	}
	return commands
}
