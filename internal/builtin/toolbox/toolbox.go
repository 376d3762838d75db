// Package toolbox decides which of its tools a model is told of. With
// hundreds on offer models pick wrongly, so only the most useful are declared;
// find_tools ranks the rest, and a new tool is suggested only on evidence.
package toolbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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
	// Record says in a sentence how a plugin has done, or returns "". Saved is when
	// its source was last changed.
	Record func(ctx context.Context, plugin string) string
	Saved  func(plugin string) time.Time
}

// Toolbox ranks the tools of one workspace.
type Toolbox struct{ opts Options }

// New returns a toolbox, whose Tools the caller registers.
func New(opts Options) *Toolbox { return &Toolbox{opts} }

// Declare picks the tools for a new context: among those that are wanted, the
// core ones and the most useful others that fit in budget bytes. The note tells of the rest.
func (b *Toolbox) Declare(ctx context.Context, wanted func(tools.Tool) bool, budget int) (specs []llm.ToolSpec, note string) {
	var extra []tools.Tool
	var hidden []string
	overBudget := false
	for _, t := range b.opts.Registry.Tools() {
		switch {
		case !wanted(t):
		case t.Layer != tools.Core:
			extra = append(extra, t)
		default:
			specs = append(specs, spec(t))
		}
	}
	var counts map[string]store.ToolCount
	if len(extra) > 0 {
		counts, _ = b.opts.Store.ToolCounts(ctx) // without counts, all are equally useful
	}
	for _, t := range byUsefulness(counts, extra) {
		const framing = 70 // bytes of JSON around each declaration
		if size := len(t.Name) + len(t.Description) + len(t.Schema) + framing; size <= budget && !b.isIdle(t, counts) {
			record := b.record(ctx, t)
			t.Description += record
			specs, budget = append(specs, spec(t)), budget-size-len(record)
		} else {
			hidden, overBudget = append(hidden, t.Name), overBudget || size > budget
		}
	}
	if overBudget {
		b.opts.Store.CountControl("tool_budget")
	}
	if len(hidden) > 0 {
		const named = 30
		note = fmt.Sprintf("%d more tools are not declared; search them with `find_tools` and run them with `call_tool`. Among them: %s.",
			len(hidden), strings.Join(hidden[:min(len(hidden), named)], ", "))
	}
	return specs, note
}

// isIdle reports whether a tool has gone unused for too long to be worth declaring.
// A plugin that was never called counts from when it was saved.
func (b *Toolbox) isIdle(t tools.Tool, counts map[string]store.ToolCount) bool {
	last := counts[t.Name].LastUsed
	if last.IsZero() && t.Layer == tools.Forged && b.opts.Saved != nil {
		last = b.opts.Saved(t.Name)
	}
	return !last.IsZero() && time.Since(last) > limits.ToolIdle
}

// recordPrefix separates a plugin's own description from its record of runs.
const recordPrefix = "\nRecord: "

// record returns what is added to a plugin's description.
func (b *Toolbox) record(ctx context.Context, t tools.Tool) string {
	if t.Layer != tools.Forged || b.opts.Record == nil {
		return ""
	}
	if record := b.opts.Record(ctx, t.Name); record != "" {
		return recordPrefix + record
	}
	return ""
}

func spec(t tools.Tool) llm.ToolSpec {
	return llm.ToolSpec{Name: t.Name, Description: t.Description, Schema: t.Schema}
}

// byUsefulness sorts by successful calls, which count for half after two weeks
// without use. Among unused tools, plugins come before MCP tools.
func byUsefulness(counts map[string]store.ToolCount, list []tools.Tool) []tools.Tool {
	scores := make(map[string]float64, len(counts))
	for name, n := range counts {
		scores[name] = (float64(n.Calls) - 1.5*float64(n.Failures)) / (1 + time.Since(n.LastUsed).Hours()/(14*24))
	}
	slices.SortStableFunc(list, func(x, y tools.Tool) int {
		return cmp.Or(cmp.Compare(scores[y.Name], scores[x.Name]), cmp.Compare(x.Layer, y.Layer))
	})
	return list
}
