package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// claudeFiles names Claude Code's settings in a project's folder or the home.
func claudeFiles(folder string) []string {
	return []string{filepath.Join(folder, ".claude", "settings.json"), filepath.Join(folder, ".claude", "settings.local.json")}
}

// readClaudeRules takes the deny and ask rules of Claude Code's settings. They
// only tighten, so they need no trust. The file is another program's, so a fault
// in it is a warning.
func (l layer) readClaudeRules(folder string) {
	for _, path := range claudeFiles(folder) {
		name := l.c.Dirs.Show(path)
		var settings struct {
			Permissions struct{ Deny, Ask []string }
		}
		text, err := readSettings(path)
		if err == nil && !textfile.BlankJSON(text) {
			err = textfile.DecodeJSON(name, text, &settings)
		}
		if err != nil {
			l.c.Warnings = append(l.c.Warnings, fmt.Sprintf("%v; its deny and ask rules cannot be read", err))
			l.c.unreadRuleFiles = append(l.c.unreadRuleFiles, path)
			continue
		}
		before := len(l.c.Rules)
		l.addClaudeRules("deny", settings.Permissions.Deny, name)
		l.addClaudeRules("ask", settings.Permissions.Ask, name)
		if len(l.c.Rules) > before {
			l.c.ruleFiles = append(l.c.ruleFiles, path)
		}
	}
}

func (l layer) addClaudeRules(effect string, written []string, origin string) {
	for _, text := range written {
		for _, ours := range l.fromClaude(text) {
			if r, err := rule.Parse(ours); err != nil {
				l.c.Warnings = append(l.c.Warnings, fmt.Sprintf("%s: the %s rule %q does not hold here: %v", origin, effect, text, err))
			} else {
				l.addRule(effect, r, origin)
			}
		}
	}
}

// fromClaude translates a rule. One about a tool that has no counterpart here gives none.
func (l layer) fromClaude(text string) []string {
	tool, pattern, _ := strings.Cut(strings.TrimSpace(text), "(")
	pattern = strings.TrimSpace(strings.TrimSuffix(pattern, ")"))
	whole := pattern == "" || pattern == "*"
	name := strings.ToLower(strings.TrimSpace(tool))
	counterparts := map[string]string{
		"grep": "grep_search", "glob": "glob_find", "ls": "list_dir", "write": "write_file", "webfetch": "web_fetch",
		"task": "delegate", "agent": "delegate", "skill": "skill", "askuserquestion": "ask_user",
	}
	switch {
	case whole && counterparts[name] != "":
		return []string{counterparts[name]}
	case name == "bash" && whole:
		return []string{"shell(*)"}
	case name == "bash":
		return []string{"shell(" + pattern + ")"}
	case name == "webfetch":
		return []string{"net(" + strings.TrimPrefix(pattern, "domain:") + ")"}
	case slices.Contains([]string{"read", "grep", "glob", "ls"}, name):
		return []string{"read(" + l.claudeGlob(pattern) + ")"}
	case name == "edit", !whole && slices.Contains([]string{"write", "multiedit", "notebookedit"}, name):
		return []string{"write(" + l.claudeGlob(pattern) + ")"}
	case strings.HasPrefix(name, "mcp__") && strings.Count(name, "__") == 1:
		return []string{tool + "__*"}
	case strings.HasPrefix(name, "mcp__"), name == "*":
		return []string{tool}
	}
	return nil
}

// claudeGlob translates a path pattern of Claude Code's. In those, "//" begins an
// absolute path, and "/" a path from the folder that the settings are for.
func (l layer) claudeGlob(pattern string) string {
	dirs := l.c.Dirs
	switch {
	case pattern == "" || pattern == "*":
		return "**"
	case strings.HasPrefix(pattern, "//**/"):
		return pattern[2:] // the sandbox would search the whole disk for it
	case strings.HasPrefix(pattern, "//"):
		return pattern[1:]
	case !strings.HasPrefix(pattern, "/"):
		return pattern
	case dirs.Home != "/" && paths.Within(dirs.Home, pattern), paths.Within(l.folder(), pattern):
		return pattern // its author meant an absolute path
	case l.approvals == nil:
		return "~/.claude" + pattern
	}
	return "." + pattern
}
