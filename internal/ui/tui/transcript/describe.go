package transcript

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/termtext"
)

const (
	shellTool = "run_shell_command"
	forgeTool = "forge_plugin"
)

// arguments are a call's, which a model wrote and nothing has checked yet.
type arguments map[string]json.RawMessage

func parseArguments(raw json.RawMessage) arguments {
	var args arguments
	_ = json.Unmarshal(raw, &args) // the registry reports what is no object
	return args
}

// text returns a string argument, and any other as JSON.
func (a arguments) text(name string) string {
	var s string
	if json.Unmarshal(a[name], &s) == nil {
		return s
	}
	var b bytes.Buffer
	_ = json.Compact(&b, a[name]) // a missing argument is ""
	return b.String()
}

// pairs returns "name: value" for each argument but the skipped ones.
func (a arguments) pairs(skip ...string) []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if !slices.Contains(skip, name) {
			pairs = append(pairs, name+": "+a.text(name))
		}
	}
	return pairs
}

// Title says in one clean line what the call does.
func (c *Call) Title() string {
	verb, subject := c.describe()
	return strings.TrimSpace(verb + " " + subject)
}

func (c *Call) describe() (verb, subject string) {
	verb, keys := wording(c.name)
	var parts []string
	for _, key := range keys {
		if value := c.args.text(key); value != "" {
			parts = append(parts, value)
		}
	}
	subject = strings.Join(parts, " in ")
	if keys == nil {
		subject = strings.Join(c.args.pairs(), ", ")
	}
	const enough = 500 // for the widest terminal
	return termtext.Line(verb), termtext.Line(subject[:min(len(subject), enough)])
}

// wording gives a core tool's verb, and the arguments that make its subject.
func wording(tool string) (verb string, keys []string) {
	switch tool {
	case "read_file":
		return "Read", []string{"path"}
	case "write_file":
		return "Write", []string{"path"}
	case "edit_file":
		return "Edit", []string{"path"}
	case "list_dir":
		return "List", []string{"path"}
	case "glob_find":
		return "Find", []string{"pattern", "path"}
	case "grep_search":
		return "Search", []string{"pattern", "path"}
	case shellTool:
		return "Run", []string{"command"}
	case forgeTool:
		return "Forge", []string{"name"}
	case "run_go":
		return "Run Go", []string{"input"}
	case "find_tools":
		return "Find tools", []string{"query"}
	case "web_fetch":
		return "Fetch", []string{"url"}
	case "delegate":
		return "Delegate", []string{"task"}
	case "ask_user":
		return "Ask", []string{"question"}
	case "skill":
		return "Skill", []string{"name"}
	case "plan":
		return "Plan", []string{}
	}
	return tool, nil
}

// looksOnly reports whether the result is for the model alone, and a count of
// its lines is enough for the user.
func (c *Call) looksOnly() bool {
	return slices.Contains([]string{"read_file", "list_dir", "glob_find", "grep_search", "find_tools", "web_fetch", "skill"}, c.name)
}
