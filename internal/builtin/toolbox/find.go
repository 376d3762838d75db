package toolbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

type findInput struct {
	Query string `json:"query"`
}

// Tools returns find_tools.
func (b *Toolbox) Tools() []tools.Tool {
	find := tools.New("find_tools", "Search tools, skills and notes by keyword.",
		func(context.Context, *tools.Call, findInput) (trust.Access, error) { return trust.Access{}, nil },
		b.find)
	find.Title, find.Subject, find.Kind, find.Parallel = "Find tools", []string{"query"}, "search", true
	return []tools.Tool{find}
}

func (b *Toolbox) find(ctx context.Context, call *tools.Call, in findInput) (tools.Result, error) {
	counts, _ := b.opts.Store.ToolCounts(ctx) // without counts, all are equally useful
	all := byUsefulness(counts, b.opts.Registry.Tools())
	docs := make([]store.Document, len(all))
	for i, t := range all {
		docs[i] = store.Document{Title: t.Name, Body: t.Description}
	}
	if b.opts.Knowledge != nil {
		docs = append(docs, b.opts.Knowledge()...)
	}
	found, err := store.Rank(docs, in.Query, limits.FoundTools)
	if err != nil {
		return tools.Result{}, err
	}
	search := tools.HookInput{Event: "search", Prompt: in.Query, Session: call.Session, Principal: call.Principal, ReadOnly: call.ReadOnly}
	hits := b.opts.Registry.RunHooks(ctx, search, call.EmitInside).Context
	if len(found) == 0 && hits != "" {
		return tools.Result{Content: hits}, nil
	}
	if len(found) == 0 {
		return tools.Result{Content: fmt.Sprintf("Nothing matches %q. %s", in.Query, overview(all))}, nil
	}
	lines := []string{"Best match first. Run a tool with `call_tool`."}
	for _, i := range found {
		if i < len(all) {
			lines = append(lines, describe(all[i])+strings.ReplaceAll(b.record(ctx, all[i]), "\n", "\n  "))
		} else {
			lines = append(lines, "- "+docs[i].Title+": "+oneLine(docs[i].Body))
		}
	}
	return tools.Result{Content: strings.TrimSpace(strings.Join(lines, "\n") + "\n\n" + hits)}, nil
}

// overview names the plugins and MCP tools, so that the model can tell whether
// another query is worth trying.
func overview(all []tools.Tool) string {
	const named = 40
	var names []string
	for _, t := range all {
		if t.Layer != tools.Core {
			names = append(names, t.Name)
		}
	}
	if len(names) == 0 {
		return "There are only the core tools so far."
	}
	return fmt.Sprintf("There are %d forged and MCP tools; the most used: %s.", len(names), strings.Join(names[:min(len(names), named)], ", "))
}

func describe(t tools.Tool) string {
	return fmt.Sprintf("- %s: %s\n  arguments: %s", t.Name, oneLine(t.Description), t.Schema)
}

func oneLine(text string) string {
	const most = 800
	if text = strings.Join(strings.Fields(text), " "); len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}
