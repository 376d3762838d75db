package app

import (
	"cmp"
	"context"
	"embed"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/builtin/plan"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

//go:embed prompts/*.txt
var prompts embed.FS

func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".txt")
	return strings.TrimSpace(string(text))
}

// lean reports whether the model is a local one, which is small and slow to
// read, so that it is told less and offered fewer tools.
func (s *Session) lean() bool { return s.config().Local || s.Model().Local }

// opening starts a context of the user's conversation.
func (s *Session) opening(ctx context.Context, conversation string) llm.Message {
	// The snapshot waits for git, so the rest is prepared meanwhile.
	snapshot := make(chan string, 1)
	go func() { snapshot <- s.project.Snapshot(ctx, time.Now()) }()

	system, hidden := prompt("system"), []string(nil)
	if s.lean() {
		system, hidden = prompt("lean"), []string{"job", "delegate", "memory", "web_fetch", "ask_user"}
	}
	hidden = append(hidden, graphTool)
	if s.sessionOpts.AskUser == nil {
		hidden = append(hidden, "ask_user")
	}
	if len(s.project.Skills()) == 0 {
		hidden = append(hidden, "skill")
	}
	s.toolNews.Opened()
	m := s.systemMessage(ctx, conversation, system, s.Mode(), func(name string) bool { return !slices.Contains(hidden, name) })
	m.Tools = s.shortenForgeTools(m.Tools)
	if s.lean() {
		// A small model edits unread files unless it is told this beside the request.
		m.Note += "\n" + prompt("look_first")
	}
	if !slices.Contains(hidden, "delegate") && !s.denied("delegate") {
		m.Text = paragraphs(m.Text, s.project.AgentList())
	}
	m.Text = paragraphs(m.Text, s.pluginContext(ctx, conversation))
	if conversation != "" {
		s.reportUnusedSetup(ctx)
	}
	if steps, _ := plan.Load(ctx, s.store, conversation); len(steps) > 0 {
		m.Note += "\n\nYour checklist:\n" + plan.Text(steps)
	}
	m.Note = <-snapshot + "\n" + m.Note
	s.mu.Lock()
	defer s.mu.Unlock()
	s.toldMode = s.Mode()
	return m
}

// systemMessage builds the system message of a conversation or a delegate. What differs
// from day to day goes into its note, so that the prefix can stay cached. The caller
// puts the project's snapshot before that note.
func (s *Session) systemMessage(ctx context.Context, conversation, system string, mode trust.Mode, declares func(string) bool) llm.Message {
	s.forgetReads(ctx, conversation)
	budget := limits.DeclaredBytes
	if s.lean() {
		budget = limits.DeclaredBytesLocal
	}
	denied := s.config().Denied(rule.Tool)
	from, _ := s.sessions.find(conversation) // only a custom agent has fewer tools
	specs, more := s.toolbox.Declare(ctx, func(t tools.Tool) bool {
		return !matchesAny(denied, t.Name) && from.mayUse(t.Name) && (t.Layer != tools.Core || declares(t.Name))
	}, cmp.Or(s.config().ToolBudget, budget))
	return llm.Message{
		Text:  paragraphs(system, s.project.Prompt(s.textSentTo(conversation))),
		Tools: specs,
		Note:  paragraphs(prompt("mode_"+string(mode)), more, s.serverInstructions(nil)),
	}
}

// Tell passes text to the model before its next request, such as what the user
// has undone.
func (s *Session) Tell(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.news = append(s.news, text)
}

func (s *Session) gatherNews(_ context.Context, conversation string) string {
	s.refresh()
	s.mu.Lock()
	news := s.news
	if mode := s.Mode(); mode != s.toldMode {
		s.toldMode, news = mode, append(news, prompt("mode_"+string(mode)))
	}
	s.news = nil
	s.mu.Unlock()
	return paragraphs(append(news, s.nestedNews(s.Conversation()), s.toolNews.News(), s.lateInstructions(), s.withdrawnContext(), s.Scrub(s.lsp.News(conversation)), s.shell.News(conversation))...)
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
