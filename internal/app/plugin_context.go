package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/tools"
)

// pluginContext is the text that plugins with a context hook add to the system prompt.
func (s *Session) pluginContext(ctx context.Context, conversation string) string {
	s.withdrawn.Clear()
	in := tools.HookInput{Event: "context", Session: conversation, Principal: s.Principal()}
	return s.registry.RunHooks(ctx, in, func(e event.Event) { s.observe(conversation, e) }).Context
}

// withdrawnContext tells the model to disregard the text of plugins that are no longer
// loaded, since the system prompt cannot change before the next handoff.
func (s *Session) withdrawnContext() (news string) {
	for line := range strings.Lines(s.Conversation().System().Text) {
		name, starts := strings.CutPrefix(line, "From the plugin ")
		name, ends := strings.CutSuffix(name, ":\n")
		if !starts || !ends || slices.ContainsFunc(s.registry.Hooks(), func(h tools.Hook) bool {
			return h.Event == "context" && strings.HasPrefix(h.Name, name+" ")
		}) {
			continue
		}
		if _, told := s.withdrawn.LoadOrStore(name, true); !told {
			news = paragraphs(news, fmt.Sprintf("The plugin %s is no longer loaded. Disregard its text in the system prompt.", name))
		}
	}
	return news
}
