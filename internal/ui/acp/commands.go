package acp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/llm"
)

// command is a slash command. Its run returns the prompt to send, if there is one.
type command struct {
	name, description, hint string
	run                     func(ctx context.Context, arguments string) (llm.Message, error)
}

func (s *session) commands() []command {
	all := []command{{"compact", "Replace older history with a summary", "what to dwell on", func(ctx context.Context, focus string) (llm.Message, error) {
		return llm.Message{}, s.agent.Conversation().Compact(ctx, focus)
	}}}
	for _, d := range s.agent.Project().Invocable() {
		all = append(all, command{d.Name, d.Description, cmp.Or(d.Hint, "the task"), func(ctx context.Context, arguments string) (llm.Message, error) {
			prompt, ok := s.agent.Expand(ctx, "/"+d.Name+" "+arguments)
			if !ok {
				return prompt, fmt.Errorf("the %s %s is gone", d.Kind, d.Name)
			}
			return prompt, nil
		}})
	}
	for _, server := range s.agent.MCPServers() {
		for _, p := range server.Prompts {
			all = append(all, command{server.Name + ":" + p.Name, p.Description, strings.Join(p.Arguments, " "), func(ctx context.Context, arguments string) (llm.Message, error) {
				return s.agent.MCPPrompt(ctx, server.Name, p.Name, arguments)
			}})
		}
	}
	return all
}

// findCommand returns the command that text begins with, or nil for any other text, such
// as a path.
func (s *session) findCommand(text string) (c *command, arguments string) {
	if !strings.HasPrefix(text, "/") {
		return nil, ""
	}
	for _, c := range s.commands() {
		if rest, ok := strings.CutPrefix(text[1:], c.name); ok && (rest == "" || unicode.IsSpace(rune(rest[0]))) {
			return &c, strings.TrimSpace(rest)
		}
	}
	return nil, ""
}

func (s *session) commandsUpdate() sdk.SessionUpdate {
	update := &sdk.SessionAvailableCommandsUpdate{SessionUpdate: "available_commands_update"}
	for _, c := range s.commands() {
		listed := sdk.AvailableCommand{Name: c.name, Description: c.description}
		if c.hint != "" {
			listed.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: c.hint}}
		}
		update.AvailableCommands = append(update.AvailableCommands, listed)
	}
	return sdk.SessionUpdate{AvailableCommandsUpdate: update}
}
