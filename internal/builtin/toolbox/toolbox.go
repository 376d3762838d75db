// Package toolbox decides what a model hears of the tools that it has. With
// hundreds on offer models pick wrongly, so only the most useful are declared;
// find_tools ranks the rest, and a new tool is suggested only on evidence.
package toolbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// Options configure a [Toolbox].
type Options struct {
	Registry *tools.Registry
	Store    *store.Store
	// Knowledge lists what find_tools searches beside the tools. A match is
	// shown by its title and body.
	Knowledge func() []store.Document
	// CanForge reports whether a suggestion to forge could be followed.
	CanForge func() bool
}

// Toolbox follows the tools of one agent.
type Toolbox struct {
	opts Options

	mu sync.Mutex
	// known maps each plugin and MCP tool that the model could have heard of to
	// its declaration. It is nil until there is a conversation.
	known   map[string]string
	version uint64
	running map[string]work
	done    []work
}

// New returns a toolbox, whose Tools the caller registers.
func New(opts Options) *Toolbox { return &Toolbox{opts: opts, running: map[string]work{}} }

// Declare picks the tools for a new context: among those that are wanted, the
// core ones and the most useful others that fit in budget bytes. The note tells of the rest.
func (b *Toolbox) Declare(ctx context.Context, wanted func(tools.Tool) bool, budget int) (specs []llm.ToolSpec, note string) {
	var extra []tools.Tool
	var hidden []string
	for _, t := range b.opts.Registry.Tools() {
		switch {
		case !wanted(t):
		case t.Layer != tools.Core:
			extra = append(extra, t)
		default:
			specs = append(specs, spec(t))
		}
	}
	for _, t := range b.byUsefulness(ctx, extra) {
		const framing = 70 // bytes of JSON around each declaration
		if size := len(t.Name) + len(t.Description) + len(t.Schema) + framing; size <= budget {
			specs, budget = append(specs, spec(t)), budget-size
		} else {
			hidden = append(hidden, t.Name)
		}
	}
	if len(hidden) > 0 {
		const named = 30
		note = fmt.Sprintf("%d more tools are not declared; search them with `find_tools` and run them with `call_tool`. Among them: %s.",
			len(hidden), strings.Join(hidden[:min(len(hidden), named)], ", "))
	}
	return specs, note
}

func spec(t tools.Tool) llm.ToolSpec {
	return llm.ToolSpec{Name: t.Name, Description: t.Description, Schema: t.Schema}
}

// byUsefulness sorts by successful calls, which count for half after two weeks
// without use. Among unused tools, plugins come before MCP tools.
func (b *Toolbox) byUsefulness(ctx context.Context, list []tools.Tool) []tools.Tool {
	if len(list) < 2 {
		return list
	}
	counts, _ := b.opts.Store.ToolCounts(ctx) // without counts, all are equally useful
	scores := make(map[string]float64, len(counts))
	for name, n := range counts {
		scores[name] = (float64(n.Calls) - 1.5*float64(n.Failures)) / (1 + time.Since(n.LastUsed).Hours()/(14*24))
	}
	slices.SortStableFunc(list, func(x, y tools.Tool) int {
		return cmp.Or(cmp.Compare(scores[y.Name], scores[x.Name]), cmp.Compare(x.Layer, y.Layer))
	})
	return list
}

// Opened says that the model now knows of the tools as they are.
func (b *Toolbox) Opened() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.known = nil
	b.changes()
}

// Resumed says that the model knows only the tools that were declared to it.
func (b *Toolbox) Resumed(declared []llm.ToolSpec) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.known, b.version = map[string]string{}, 0
	for _, s := range declared {
		if t, ok := b.opts.Registry.Lookup(s.Name); !ok || t.Layer != tools.Core {
			b.known[s.Name] = s.Description + string(s.Schema)
		}
	}
}

// News tells of tools that came or went, and suggests forging where work recurs.
func (b *Toolbox) News() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.TrimSpace(b.changes() + "\n" + b.nudge())
}

func (b *Toolbox) changes() string {
	version := b.opts.Registry.Version()
	if b.known != nil && version == b.version {
		return ""
	}
	before := b.known
	b.known, b.version = map[string]string{}, version
	var fresh []tools.Tool
	for _, t := range b.opts.Registry.Tools() {
		if t.Layer == tools.Core {
			continue
		}
		if b.known[t.Name] = t.Description + string(t.Schema); before != nil && before[t.Name] != b.known[t.Name] {
			fresh = append(fresh, t)
		}
	}
	var gone []string
	for name := range before {
		if _, ok := b.known[name]; !ok {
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
