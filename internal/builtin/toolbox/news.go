package toolbox

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// Follower tracks which tools the model of one session has been told of, and which
// commands and programs it has run.
type Follower struct {
	opts     Options
	canForge func() bool

	mu sync.Mutex
	// known maps each plugin and MCP tool that the model has been told of to its
	// [declaration]. It is nil until there is a conversation.
	known   map[string]string
	version uint64
	running map[string]observedCall
	done    []observedCall
}

// Follow returns a follower for a new session. CanForge reports whether that
// session could act on a suggestion to forge.
func (b *Toolbox) Follow(canForge func() bool) *Follower {
	return &Follower{opts: b.opts, canForge: canForge, running: map[string]observedCall{}}
}

// Opened records that a new context has told the model of the current tools.
func (f *Follower) Opened() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.known = nil
	f.changes()
}

// Resumed records that the model knows only the tools that were declared to it.
func (f *Follower) Resumed(declared []llm.ToolSpec) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.known, f.version = map[string]string{}, 0
	for _, s := range declared {
		if t, ok := f.opts.Registry.Lookup(s.Name); !ok || t.Layer != tools.Core {
			description, _, _ := strings.Cut(s.Description, recordPrefix)
			f.known[s.Name] = declaration(description, s.Schema)
		}
	}
}

// declaration is the text that is compared to notice that a tool has changed.
func declaration(description string, schema json.RawMessage) string {
	return description + string(schema)
}

// News returns a note on tools that were added, changed or removed, and suggests
// forging where work recurs.
func (f *Follower) News() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.TrimSpace(f.changes() + "\n" + f.suggestForging())
}

func (f *Follower) changes() string {
	version := f.opts.Registry.Version()
	if f.known != nil && version == f.version {
		return ""
	}
	before := f.known
	f.known, f.version = map[string]string{}, version
	var fresh []tools.Tool
	for _, t := range f.opts.Registry.Tools() {
		if t.Layer == tools.Core {
			continue
		}
		if f.known[t.Name] = declaration(t.Description, t.Schema); before != nil && before[t.Name] != f.known[t.Name] {
			fresh = append(fresh, t)
		}
	}
	var gone []string
	for name := range before {
		if _, ok := f.known[name]; !ok {
			gone = append(gone, name)
		}
	}

	var news strings.Builder
	switch {
	case len(fresh) > limits.NewsTools:
		fmt.Fprintf(&news, "%d tools that are not declared are available; search them with `find_tools`.\n", len(fresh))
	case len(fresh) > 0:
		news.WriteString("New or changed tools, to run with `call_tool`:\n")
		for _, t := range fresh {
			news.WriteString(describe(t) + "\n")
		}
	}
	if slices.Sort(gone); len(gone) > 0 {
		fmt.Fprintf(&news, "No longer available (%d): %s.", len(gone), strings.Join(gone[:min(len(gone), limits.NewsTools)], ", "))
	}
	return news.String()
}
