package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/policy/rule"
)

// IdleGuards describes each deny rule, ask rule and hook that names no tool, as
// after a typo or a paste from another agent. It would guard nothing, unnoticed.
func (w *Workspace) IdleGuards() (warnings []string) {
	cfg := w.Config()
	for _, r := range cfg.Rules {
		if parsed, err := rule.Parse(r.Text); err == nil && parsed.Kind == rule.Tool && r.Effect != "allow" && !w.mayBeTool(strings.ToLower(parsed.Pattern)) {
			warnings = append(warnings, fmt.Sprintf("%s: the %s rule %q names no tool; `mentask tools list` has their names", r.Origin, r.Effect, r.Text))
		}
	}
	for _, h := range cfg.Hooks {
		if h.Match != "" && !w.mayBeTool(h.Match) {
			warnings = append(warnings, fmt.Sprintf("%s: the hook's match %q names no tool; `mentask tools list` has their names", h.Origin, h.Match))
		}
	}
	return warnings
}

// mayBeTool reports whether a name is a tool's. It accepts any pattern and any MCP
// tool's name, since those tools may appear later.
func (w *Workspace) mayBeTool(name string) bool {
	if _, ok := w.registry.Lookup(name); ok || strings.Contains(name, "*") || strings.HasPrefix(name, "mcp__") {
		return true
	}
	return slices.ContainsFunc(w.forge.List(), func(p forge.Info) bool { return strings.EqualFold(p.Name, name) })
}
