package project

import (
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
)

// toolPatterns gives our names for a tool as Claude Code names it. Any other
// name in lower case is taken as one of ours. Exact is false if all or part of
// the item has no meaning here.
func toolPatterns(item string) (patterns []string, exact bool) {
	name, _, narrowed := strings.Cut(item, "(")
	switch strings.ToLower(name) {
	case "read", "notebookread":
		patterns = []string{"read_file"}
	case "grep":
		patterns = []string{"grep_search"}
	case "glob":
		patterns = []string{"glob_find", "list_dir"}
	case "ls":
		patterns = []string{"list_dir"}
	case "edit", "multiedit", "notebookedit":
		patterns = []string{"edit_file"}
	case "write":
		patterns = []string{"write_file"}
	case "bash", "shell":
		patterns = []string{"run_shell_command", "job"}
	case "bashoutput", "killshell", "killbash":
		patterns = []string{"job"}
	case "webfetch":
		patterns = []string{"web_fetch"}
	case "todowrite", "todoread":
		patterns = []string{"plan"}
	case "task", "agent":
		patterns = []string{"delegate"}
	case "askuserquestion":
		patterns = []string{"ask_user"}
	case "skill":
		patterns = []string{"skill"}
	case "lsp":
		patterns = []string{"code_graph"}
	default:
		server, isMCP := strings.CutPrefix(name, "mcp__")
		if _, err := rule.Parse(name); err != nil || !isMCP && name != strings.ToLower(name) {
			return nil, false
		}
		if isMCP && !strings.Contains(server, "__") {
			name += "__*"
		}
		patterns = []string{name}
	}
	return patterns, !narrowed
}

// allowRules gives our allow rules for an item of allowed-tools. None is wider
// than the item, and a tool that never asks needs none.
func allowRules(item string) (rules []string, exact bool) {
	name, pattern, narrowed := strings.Cut(strings.TrimSuffix(item, ")"), "(")
	r := rule.Rule{Pattern: pattern}
	switch strings.ToLower(name) {
	case "bash", "shell":
		r.Kind = rule.Shell
		if start, ok := strings.CutSuffix(pattern, ":*"); ok {
			r.Pattern = start + " *"
		} else if !narrowed {
			r = rule.Rule{Kind: rule.Tool, Pattern: "run_shell_command"}
		}
	case "edit", "multiedit", "notebookedit", "write":
		if r.Kind, r.Pattern = rule.Write, claudePath(pattern); !narrowed {
			r.Pattern = "**"
		}
	case "read", "grep", "glob", "ls":
		if r.Kind, r.Pattern = rule.Read, claudePath(pattern); !narrowed {
			return nil, true
		}
	case "webfetch", "net":
		if r.Kind, r.Pattern = rule.Net, strings.TrimPrefix(pattern, "domain:"); !narrowed {
			r = rule.Rule{Kind: rule.Tool, Pattern: "web_fetch"}
		}
	case "task", "agent", "todowrite", "todoread", "askuserquestion", "skill":
		return nil, true
	default:
		if rules, exact = toolPatterns(item); !exact {
			return nil, false
		}
		return rules, true
	}
	if _, err := rule.Parse(r.String()); err != nil {
		return nil, false
	}
	return []string{r.String()}, true
}

// claudePath converts a Claude Code path, in which "/" starts at the project and
// "//" at the root.
func claudePath(pattern string) string {
	return strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
}
