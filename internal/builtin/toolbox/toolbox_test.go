package toolbox

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

func open(t *testing.T, plugins ...tools.Tool) *Toolbox {
	db, err := store.Open(store.Options{Workspace: "/w"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	r := tools.NewRegistry(tools.Options{Gate: func(context.Context, trust.Request) (trust.Grant, error) { return trust.Grant{}, nil }})
	b := New(Options{Registry: r, Store: db, Knowledge: func() []store.Document {
		return []store.Document{{Title: "memory note", Body: "Releases are tagged on Fridays."}}
	}})
	r.Set("toolbox", b.Tools(), nil)
	r.Set("forge", plugins, nil)
	return b
}

func plugin(name, description string) tools.Tool {
	return tools.Tool{Name: name, Description: description, Layer: tools.Forged, Schema: []byte(`{"type":"object"}`)}
}

func many() []tools.Tool {
	list := []tools.Tool{plugin("zip_codes", "Normalises postal addresses."), plugin("listOpenIssues", "From the tracker.")}
	for i := range 1000 {
		list = append(list, plugin(fmt.Sprintf("filler_%d", i), strings.Repeat("Does something else. ", 10)))
	}
	return list
}

func TestOnlyTheMostUsefulAreDeclared(t *testing.T) {
	b := open(t, many()...)
	b.opts.Store.CountCall("zip_codes", false, 0)
	b.opts.Store.CountCall("filler_0", true, 0)
	specs, note := b.Declare(t.Context(), func(t tools.Tool) bool { return t.Name != "call_tool" }, 3000)
	data, _ := json.Marshal(specs[1:])
	if specs[0].Name != "find_tools" || specs[1].Name != "zip_codes" || len(data) > 3000 || strings.Contains(string(data), `"filler_0"`) {
		t.Errorf("declared %s", data)
	}
	if want := fmt.Sprintf("%d more tools", 1002-len(specs)+1); !strings.Contains(note, want) || len(note) > 1000 {
		t.Errorf("note %q, want %q", note, want)
	}
}

func TestFind(t *testing.T) {
	b := open(t, many()...)
	for query, want := range map[string]string{
		"normalising an address": "- zip_codes: Normalises postal addresses.\n  arguments: {",
		"open issue":             "- listOpenIssues",
		`release" OR (NEAR *`:    "- memory note: Releases",
		"xylophone":              "Nothing matches",
		"":                       "Nothing matches",
	} {
		args, _ := json.Marshal(findInput{query})
		res := b.opts.Registry.Call(t.Context(), tools.Call{Name: "find_tools", Arguments: args})
		if got := strings.TrimPrefix(res.Content, "Best match first. Run a tool with `call_tool`.\n"); res.IsError || !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %.300q", query, res.Content)
		}
	}
}

func TestNewsOfTools(t *testing.T) {
	b := open(t, plugin("old", "Old."), plugin("kept", "Kept.")).Follow(func() bool { return true })
	b.Opened()
	b.opts.Registry.Set("forge", []tools.Tool{plugin("fresh", "Fresh."), plugin("kept", "Kept.")}, nil)
	if news := b.News(); !strings.Contains(news, "- fresh: Fresh.") || !strings.Contains(news, "available (1): old") || strings.Contains(news, "kept") {
		t.Errorf("news %q", news)
	}
	if news := b.News(); news != "" {
		t.Errorf("told twice: %q", news)
	}

	b.Observe("c", event.Event{Type: event.ToolCall, ID: "1", Name: "forge_plugin", Arguments: []byte(`{"name":"own"}`)})
	b.opts.Registry.Set("more", []tools.Tool{plugin("own", "Own.")}, nil)
	b.Observe("c", event.Event{Type: event.ToolResult, ID: "1", Name: "forge_plugin"})
	if news := b.News(); news != "" {
		t.Errorf("told of its own tool: %q", news)
	}
}

func TestNudgesOnEvidenceAndOnce(t *testing.T) {
	program := "package p\nfunc Run() { %s, _ := os.ReadFile(%q); strings.Fields(in.X%[1]s) }"
	for name, c := range map[string]struct {
		tool  string
		work  func(i int) (conversation, text string)
		nudge bool
	}{
		"a pipeline on several files": {"run_shell_command", func(i int) (string, string) {
			return "c", fmt.Sprintf(`awk -F, '{s+=$%d} END {print s}' data%c.csv | sort -n`, i, 'a'+i)
		}, true},
		"one command in several conversations": {"run_shell_command", func(i int) (string, string) { return fmt.Sprint(i), "jq .version p.json" }, true},
		"programs":                             {"run_go", func(i int) (string, string) { return "c", fmt.Sprintf(program, string(rune('a'+i)), i) }, true},
		"one command rerun":                    {"run_shell_command", func(int) (string, string) { return "c", "jq .version p.json" }, false},
		"everyday commands":                    {"run_shell_command", func(i int) (string, string) { return fmt.Sprint(i), fmt.Sprintf("go test ./p%d | tail", i) }, false},
		"unrelated scripts": {"run_shell_command", func(i int) (string, string) {
			return "c", fmt.Sprintf(`python3 -c "print(%s(x))"`, strings.Repeat("f", i+1))
		}, false},
	} {
		b := open(t).Follow(func() bool { return true })
		for i := range 6 {
			conversation, text := c.work(i)
			key := map[string]string{"run_go": "source", "run_shell_command": "command"}[c.tool]
			args, _ := json.Marshal(map[string]string{key: text})
			b.Observe(conversation, event.Event{Type: event.ToolCall, ID: "1", Name: c.tool, Arguments: args})
			b.Observe(conversation, event.Event{Type: event.ToolResult, ID: "1", Name: c.tool})
			if got := strings.Contains(b.News(), "forge_plugin"); got != (c.nudge && i == 2) {
				t.Errorf("%s: nudge after run %d is %t", name, i+1, got)
			}
		}
	}
}

func TestAnIdlePluginIsNotDeclared(t *testing.T) {
	b := open(t, plugin("idle", "Idle."), plugin("used", "Used."))
	b.opts.Saved = func(string) time.Time { return time.Now().Add(-91 * 24 * time.Hour) }
	b.opts.Record = func(context.Context, string) string { return "1 run, 0 failures." }
	b.opts.Store.CountCall("used", false, 0)
	specs, note := b.Declare(t.Context(), func(t tools.Tool) bool { return t.Layer == tools.Forged }, 3000)
	if len(specs) != 1 || specs[0].Description != "Used.\nRecord: 1 run, 0 failures." || !strings.Contains(note, "idle") {
		t.Errorf("declared %+v, with the note %q", specs, note)
	}
}
