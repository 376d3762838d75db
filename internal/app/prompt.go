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
)

//go:embed prompts/*.txt
var prompts embed.FS

func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".txt")
	return strings.TrimSpace(string(text))
}

// lean reports whether the model is a local one, which is small and slow to
// read, so that it is told less and offered fewer tools.
func (a *Agent) lean() bool { return a.Config().Local || a.Model().Local }

// opening starts a context of the user's conversation.
func (a *Agent) opening(ctx context.Context, conversation string) llm.Message {
	system, hidden := prompt("system"), []string(nil)
	if a.lean() {
		system, hidden = prompt("lean"), []string{"job", "delegate", "memory", "web_fetch", "ask_user"}
	}
	if a.opts.AskUser == nil {
		hidden = append(hidden, "ask_user")
	}
	if len(a.Project.Skills()) == 0 {
		hidden = append(hidden, "skill")
	}
	if !a.denied("run_go") && !a.lean() {
		system += "\n" + prompt("run_go")
	}
	if !a.denied("forge_plugin") {
		system += "\n" + prompt("forging")
	}
	a.toolbox.Opened()
	m := a.context(ctx, conversation, system, func(name string) bool { return !slices.Contains(hidden, name) })
	if a.lean() {
		// A small model edits unread files unless it is told this beside the request.
		m.Note += "\n" + prompt("look_first")
	}
	if steps, _ := plan.Load(ctx, a.Store, conversation); len(steps) > 0 {
		m.Note += "\n\nYour checklist:\n" + plan.Text(steps)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.toldMode = a.Gate.Mode()
	return m
}

// context builds the system message of a conversation or a delegate. What differs
// from day to day goes into its note, so that the prefix can stay cached.
func (a *Agent) context(ctx context.Context, conversation, system string, declares func(string) bool) llm.Message {
	a.forgetReads(ctx, conversation)
	budget := limits.DeclaredBytes
	if a.lean() {
		budget = limits.DeclaredBytesLocal
	}
	denied := a.Config().Denied(rule.Tool)
	specs, more := a.toolbox.Declare(ctx, func(t tools.Tool) bool {
		return !matchesAny(denied, t.Name) && (t.Layer != tools.Core || declares(t.Name))
	}, cmp.Or(a.Config().ToolBudget, budget))
	return llm.Message{
		Text:  paragraphs(system, a.Project.Prompt()),
		Tools: specs,
		Note:  paragraphs(a.Project.Snapshot(time.Now())+"\n"+prompt("mode_"+string(a.Gate.Mode())), more),
	}
}

// Tell passes text to the model before its next request, such as what the user
// has undone.
func (a *Agent) Tell(text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.news = append(a.news, text)
}

func (a *Agent) gatherNews(context.Context, string) string {
	a.refresh()
	a.mu.Lock()
	news := a.news
	if mode := a.Gate.Mode(); mode != a.toldMode {
		a.toldMode, news = mode, append(news, prompt("mode_"+string(mode)))
	}
	a.news = nil
	a.mu.Unlock()
	return paragraphs(append(news, a.toolbox.News(), a.Scrubber.Scrub(a.lsp.News()))...)
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
