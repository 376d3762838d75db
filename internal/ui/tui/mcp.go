package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/mcp"
)

// mcp lists the servers, or with "ACTION NAME" acts on one. Menus ask for whichever of
// the two is missing.
func (s *session) mcp(ctx context.Context, args string) error {
	servers := s.agent.MCPServers()
	if len(servers) == 0 {
		s.note(`There are no MCP servers. "mentask mcp add" adds one.`)
		return nil
	}
	var summaries []screen.Item
	for _, server := range servers {
		offers := fmt.Sprintf("%s, %s", transcript.Count(len(server.Tools), "tool"), transcript.Count(len(server.Prompts), "prompt"))
		summaries = append(summaries, screen.Item{Name: server.Name, About: server.State + " · " + cmp.Or(server.Error, offers)})
	}
	action, name, _ := strings.Cut(args, " ")
	if action == "" || action == "list" {
		s.table("MCP servers", rowsOf(summaries))
		s.note("/mcp NAME shows one's tools or log, switches it, or logs in.")
		return nil
	}
	find := func(name string) int {
		return slices.IndexFunc(servers, func(s mcp.Status) bool { return s.Name == name })
	}
	if name == "" && find(action) >= 0 {
		action, name = "", action
	}
	action, err := s.pick(ctx, name, action, "", describedItems(
		"tools", "list them", "log", "show the end of its error output",
		"off", "stop it for this session", "on", "start it afresh", "login", "log in through the browser"))
	if err == nil {
		name, err = s.pick(ctx, "Which server?", strings.TrimSpace(name), "", summaries)
	}
	if err != nil {
		return err
	}
	return s.actOnServer(ctx, action, servers[find(name)])
}

func (s *session) actOnServer(ctx context.Context, action string, server mcp.Status) (err error) {
	done := action
	switch action {
	case "tools", "log":
		text := server.Log
		if action == "tools" {
			text = strings.Join(server.Tools, "\n")
		}
		s.screen.Show(func(t *transcript.Transcript) { t.Text(cmp.Or(text, "(none)")) })
		return nil
	case "login":
		done = "logged in"
		err = s.agent.LoginMCP(ctx, server.Name, func(page string) {
			s.screen.Show(func(t *transcript.Transcript) { t.Text("Open this page to log in, or interrupt to give up:\n" + page) })
		})
	default:
		err = s.agent.EnableMCP(server.Name, action == "on")
	}
	if err == nil {
		s.note("%s is %s.", server.Name, done)
	}
	return err
}

// mcpCommands offers each prompt of a server as /SERVER:PROMPT.
func (s *session) mcpCommands() []command {
	var commands []command
	for _, server := range s.agent.MCPServers() {
		for _, prompt := range server.Prompts {
			run := func(s *session, ctx context.Context, args string) error {
				message, err := s.agent.MCPPrompt(ctx, server.Name, prompt.Name, args)
				if err != nil {
					return err
				}
				return s.runTurn(ctx, message)
			}
			commands = append(commands, command{
				name: server.Name + ":" + prompt.Name, args: strings.ToUpper(strings.Join(prompt.Arguments, " ")),
				about: prompt.Description, run: run, activity: screen.Working,
			})
		}
	}
	return commands
}
