package toolbox

import (
	"crypto/sha256"
	_ "embed" // for the suggestion
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
)

//go:embed nudge.txt
var nudgeText string

// observedCall is a model's call of run_shell_command, run_go or forge_plugin.
type observedCall struct {
	conversation, tool string
	arguments          json.RawMessage
}

// Observe follows a conversation's events for work that recurs.
func (f *Follower) Observe(conversation string, e event.Event) {
	if e.Parent != "" || e.Name != "run_shell_command" && e.Name != "run_go" && e.Name != "forge_plugin" {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch w, started := f.running[e.ID]; {
	case e.Type == event.ToolCall:
		f.running[e.ID] = observedCall{conversation, e.Name, e.Arguments}
	case e.Type == event.ToolResult && started:
		delete(f.running, e.ID)
		if !e.IsError && w.tool == "forge_plugin" {
			f.markKnown(w)
		} else if !e.IsError {
			f.done = append(f.done, w)
		}
	}
}

// markKnown keeps a tool that the model has just forged out of the news.
func (f *Follower) markKnown(w observedCall) {
	var args struct{ Name string }
	_ = json.Unmarshal(w.arguments, &args) // they passed the tool's schema
	if t, ok := f.opts.Registry.Lookup(args.Name); ok && f.known != nil {
		f.known[t.Name] = declaration(t.Description, t.Schema)
	}
}

// suggestForging counts the calls since the last request, and returns a suggestion
// if one has recurred often enough. An identical call counts once in a conversation:
// running it again is a check, not a new job.
func (f *Follower) suggestForging() (text string) {
	done := f.done
	f.done = nil
	for _, w := range done {
		var args struct{ Command, Source string }
		_ = json.Unmarshal(w.arguments, &args) // they passed the tool's schema
		shape, what := commandShape(args.Command), "A command like "+fmt.Sprintf("%.120q", args.Command)
		if w.tool == "run_go" {
			shape, what = programShape(args.Source), "A `run_go` program like the last one"
		}
		if shape == "" || !f.canForge() {
			continue
		}
		// A failing store is reported when the step is saved.
		if recurs, _ := f.opts.Store.Recurs(digest(shape), digest(w.conversation+string(w.arguments))); recurs {
			text = fmt.Sprintf("%s has now run %d times in this workspace. %s", what, limits.Recurrences, strings.TrimSpace(nudgeText))
		}
	}
	return text
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}
