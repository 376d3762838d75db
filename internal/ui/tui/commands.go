package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

// command is something that the user can type after a "/".
type command struct {
	name, args, about string
	run               func(s *session, ctx context.Context, args string) error
	// duringTurn lets it run at once during a turn. Other commands wait for the turn to
	// end.
	duringTurn bool
	// activity is shown while it runs, if that can take a while.
	activity string
}

func builtins() []command {
	return []command{
		{name: "help", about: "list the commands and keys", run: (*session).help, duringTurn: true},
		{name: "model", args: "[PROVIDER:NAME]", about: "change the model", run: (*session).model, duringTurn: true},
		{name: "mode", args: "[MODE]", about: "choose what runs unasked", run: (*session).mode, duringTurn: true},
		{name: "level", args: "[LEVEL]", about: "fix how thoroughly prompts are handled", run: (*session).level, duringTurn: true},
		{name: "thinking", args: "[EFFORT]", about: "set how hard the model thinks, or show its reasoning", run: (*session).thinking, duringTurn: true},
		{name: "plan", args: "[TASK]", about: "study a task and write a plan, changing nothing until you accept it", run: (*session).plan, activity: screen.Working},
		{name: "forge", args: "WHAT", about: "have a new tool written, checked and loaded", run: (*session).forge, activity: screen.Working},
		{name: "plugins", args: "[NAME]", about: "see and manage forged tools", run: (*session).plugins},
		{name: "keep", args: "NAME [ARG=TEXT]", about: "save the last job's command or program as a tool", run: (*session).keep, activity: "Keeping"},
		{name: "routines", args: "[accept|remove NAME]", about: "see and accept the prompts that need no model", run: (*session).routines},
		{name: "mcp", args: "[NAME]", about: "see and manage MCP servers", run: (*session).mcp},
		{name: "diff", about: "show what this conversation has changed", run: (*session).diff},
		{name: "undo", about: "take back the last turn's file changes", run: (*session).undo},
		{name: "redo", about: "make the changes that were undone again", run: (*session).redo},
		{name: "rewind", about: "go back to an earlier prompt: conversation, files or both", run: (*session).rewind},
		{name: "artifacts", args: "[N]", about: "expand a tool call", run: (*session).artifacts, duringTurn: true},
		{name: "jobs", args: "[[stop] N]", about: "list, show or stop background jobs", run: (*session).jobs, duringTurn: true},
		{name: "compact", args: "[FOCUS]", about: "summarise the conversation to free context", run: (*session).compact, activity: "Summarising"},
		{name: "clear", about: "start a new conversation", run: (*session).clear},
		{name: "sessions", args: "[WORDS]", about: "list or search this folder's conversations", run: (*session).sessions, duringTurn: true},
		{name: "resume", args: "[ID|WORDS]", about: "go on with an earlier conversation", run: (*session).resume},
		{name: "review", args: "[REF]", about: "have the uncommitted change reviewed, or all since REF", run: (*session).reviewChange, activity: "Reviewing"},
		{name: "btw", args: "QUESTION", about: "ask a side question that stays out of the conversation", run: (*session).sideQuestion, duringTurn: true, activity: "Asking"},
		{name: "stats", about: "show tokens, cost and context", run: (*session).stats, duringTurn: true},
		{name: "memory", args: "[NOTE]", about: "show the project's notes, or add one", run: (*session).memory},
		{name: "init", about: "create .mentask/ with a commented config", run: (*session).initProject},
		{name: "trust", about: "review and approve what this folder would enable", run: (*session).trust},
		{name: "untrust", about: "withdraw this folder's trust", run: (*session).untrust, duringTurn: true},
		{name: "auth", args: "[PROVIDER]", about: "set up a provider or a local server", run: (*session).auth},
		{name: "theme", args: "[THEME]", about: "choose light or dark colours", run: (*session).theme, duringTurn: true},
		{name: "exit", about: "leave", run: func(*session, context.Context, string) error { return errExit }},
	}
}

// commands lists the built-in commands first, so that no skill or server can take a
// reserved name. A built-in command whose name is not reserved gives way to a skill.
func (s *session) commands() []command {
	skills := s.skills.Load()
	if skills == nil { // the agent may not be open yet
		return builtins()
	}
	own := slices.DeleteFunc(builtins(), func(c command) bool {
		return !project.Reserved(c.name) && slices.ContainsFunc(*skills, func(skill command) bool { return strings.EqualFold(skill.name, c.name) })
	})
	return slices.Concat(own, *skills, s.mcpCommands())
}

func (s *session) menu() []screen.Item {
	var menu []screen.Item
	for _, c := range s.commands() {
		menu = append(menu, screen.Item{Name: "/" + c.name, About: c.about})
	}
	return menu
}

// commandNamed returns the command "/NAME", unless that is a plugin's.
func (s *session) commandNamed(name string) (command, bool) {
	if name == "quit" {
		name = "exit"
	}
	for _, c := range s.commands() {
		if strings.EqualFold(c.name, name) {
			return c, true
		}
	}
	return command{}, false
}

// lookup returns the command that text names. Ok is false for a prompt, which may start
// with a path.
func (s *session) lookup(text string) (cmd command, args string, ok bool) {
	if line, ok := strings.CutPrefix(text, "!"); ok {
		return command{run: (*session).shell, activity: "Running"}, strings.TrimSpace(line), true
	}
	rest, ok := strings.CutPrefix(text, "/")
	if !ok {
		return command{}, "", false
	}
	name := rest[:strings.IndexFunc(rest+" ", unicode.IsSpace)]
	args = strings.TrimSpace(rest[len(name):])
	if c, ok := s.commandNamed(name); ok {
		return c, args, true
	}
	if c, ok := s.pluginCommand(name); ok {
		return c, args, true
	}
	if strings.ContainsAny(name, "/.") || strings.Contains(args, "\n") {
		return command{}, "", false
	}
	return command{duringTurn: true, run: func(*session, context.Context, string) error {
		return fmt.Errorf("there is no command /%s: /help lists them, and a leading space sends it to the model", name)
	}}, "", true
}

func (s *session) help(context.Context, string) error {
	var rows [][]string
	for _, c := range s.commands() {
		rows = append(rows, []string{"/" + c.name + " " + c.args, c.about})
	}
	s.screen.Show(func(t *transcript.Transcript) {
		t.Table("Commands", rows)
		t.Table("Keys", keyHelp(t.Plain))
	})
	return nil
}

func keyHelp(lineMode bool) [][]string {
	both := [][]string{
		{"@PATH", "attach a file; a picture needs only its path"},
		{"!COMMAND", "run a shell command; the model sees its output"},
		{"ctrl+d", "leave"},
	}
	if lineMode {
		return append([][]string{{`\ enter`, "new line"}, {"ctrl+c", "interrupt"}}, both...)
	}
	return append([][]string{
		{"enter", "send; during a turn, steer it"},
		{"tab", "complete; during a turn, queue for after it"},
		{"shift+enter, ctrl+j", `new line (or end the line with \)`},
		{"esc", "interrupt"},
		{"ctrl+b", "send the running command to the background"},
		{"shift+tab", "next mode"},
		{"up, ctrl+r", "earlier prompts, and a search of them"},
		{"ctrl+o", "expand the last tool call, or show a new tool's source"},
		{"ctrl+g", "write in $EDITOR"},
		{"ctrl+c", "clear the draft"},
	}, both...)
}
