package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/llm"
)

// serverInstructions returns what the MCP servers say about using their tools,
// less what history already holds. Each is marked as its server's own.
func (w *Workspace) serverInstructions(history func() []llm.Message) string {
	var blocks []string
	for _, s := range w.mcp.Status() {
		if s.Instructions == "" || !slices.ContainsFunc(s.Tools, func(name string) bool { return !matchesAny(w.config().Denied(rule.Tool), name) }) {
			continue
		}
		// A server cannot close its own element, or the agent's around it.
		text := strings.ReplaceAll(s.Instructions, "</", `<\/`)
		block := w.Scrub(fmt.Sprintf("<mcp_instructions server=%q>\n%s\n</mcp_instructions>", s.Name, text))
		if history == nil || !slices.ContainsFunc(history(), func(m llm.Message) bool { return strings.Contains(m.Note, block) }) {
			blocks = append(blocks, block)
		}
	}
	if len(blocks) == 0 {
		return ""
	}
	return prompt("mcp_instructions") + "\n" + strings.Join(blocks, "\n")
}

// lateInstructions are those of servers that came up after the context was opened.
func (s *Session) lateInstructions() string {
	c := s.Conversation()
	if c == nil || c.System().Role == "" { // its opening, which has them all, is about to be recorded
		return ""
	}
	return s.serverInstructions(c.Messages)
}
