package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// Part is one kind of text in a request.
type Part struct {
	Name  string `json:"part"`
	Bytes int    `json:"bytes"`
}

// Opening returns what a new conversation would be told before its first prompt.
func (s *Session) Opening(ctx context.Context) []llm.Message {
	m := s.opening(ctx, "")
	return []llm.Message{{Role: llm.System, Text: m.Text, Tools: m.Tools}, {Role: llm.User, Note: m.Note}}
}

// Parts says what fills a context, the largest part first. Images are left out.
func (w *Workspace) Parts(context []llm.Message) []Part {
	sizes := map[string]int{}
	for _, m := range context {
		switch m.Role {
		case llm.System:
			project := withoutOwnPrompts(m.Text)
			sizes["system prompt"] += len(m.Text) - len(project)
			sizes["instructions, skills and memory"] += len(project)
			for _, t := range m.Tools {
				sizes[w.toolPart(t.Name)] += len(t.Name) + len(t.Description) + len(t.Schema)
			}
			continue
		case llm.User:
			sizes["your prompts"] += len(m.Text)
		case llm.Assistant:
			sizes["replies"] += len(m.Text)
			sizes["reasoning"] += len(m.Reasoning)
			for _, call := range m.Calls {
				sizes["tool calls"] += len(call.Name) + len(call.Arguments)
			}
		case llm.Tool:
			sizes["results of "+m.Name] += len(m.Text)
		}
		sizes["environment and guidance"] += len(m.Note)
	}
	var parts []Part
	for name, size := range sizes {
		if size > 0 {
			parts = append(parts, Part{name, size})
		}
	}
	slices.SortFunc(parts, func(x, y Part) int { return cmp.Or(y.Bytes-x.Bytes, strings.Compare(x.Name, y.Name)) })
	return parts
}

func withoutOwnPrompts(system string) string {
	files, _ := prompts.ReadDir("prompts") // embedded
	for _, f := range files {
		system = strings.Replace(system, prompt(strings.TrimSuffix(f.Name(), ".txt")), "", 1)
	}
	return strings.TrimSpace(system)
}

func (w *Workspace) toolPart(name string) string {
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		server, _, _ := strings.Cut(rest, "__")
		return "tools of MCP server " + server
	}
	if t, ok := w.registry.Lookup(name); ok && t.Layer == tools.Core {
		return "core tools"
	}
	return "forged tools"
}
