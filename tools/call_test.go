package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

type echoInput struct {
	Text  string   `json:"text" jsonschema:"what to say"`
	Times int      `json:"times,omitempty"`
	Tags  []string `json:"tags,omitempty"`
}

// echo states its text as a command, which the gate refuses if it is "rm".
func echo() tools.Tool {
	return tools.New("echo", "Says it back.",
		func(_ context.Context, _ *tools.Call, in echoInput) (trust.Access, error) {
			return trust.Access{Command: in.Text}, nil
		},
		func(_ context.Context, _ *tools.Call, in echoInput) (tools.Result, error) {
			return tools.Result{Content: strings.Repeat(in.Text, max(in.Times, 1))}, nil
		})
}

func gate(_ context.Context, req trust.Request) (trust.Grant, error) {
	if req.Access.Command == "rm" || req.Access.Risky != "" {
		return trust.Grant{}, errors.New("refused by the gate")
	}
	return trust.Grant{}, nil
}

func registry(hooks ...tools.Hook) *tools.Registry {
	r := tools.NewRegistry(tools.Options{Gate: gate, Scrub: strings.NewReplacer("otter", "[redacted]").Replace})
	r.Set("test", []tools.Tool{echo()}, hooks)
	return r
}

func call(t *testing.T, r *tools.Registry, name, args string) tools.Result {
	return r.Call(t.Context(), tools.Call{Name: name, Arguments: json.RawMessage(args)})
}

func TestArguments(t *testing.T) {
	for _, c := range []struct {
		name, args, want string
		fails            bool
	}{
		{"echo", `{"text":"a","times":2}`, "aa", false},
		{"echo", `{"text":"1.0","times":2.0}`, "1.01.0", false},
		{"echo", `{"text":"a","times":2.5}`, "times", true},
		{"echo", `{"text":"a","times":"2","tags":null}`, "aa", false},
		{"echo", `{"text":"[1]","tags":"[\"x\"]"}`, "[1]", false},
		{"echo", `"{\"text\":\"twice encoded\"}"`, "twice encoded", false},
		{"call_tool", `{"name":"echo","arguments":{"text":"wrapped"}}`, "wrapped", false},
		{"echo", `{"text":"my otter"}`, "my [redacted]", false},
		{"echo", ``, `"text" is required. Its schema: {`, true},
		{"echo", `{"txt":"a"}`, `there is no argument "txt"`, true},
		{"echo", `{"text":"ok","Text":"rm"}`, `there is no argument "Text"`, true},
		{"echo", `{"text":"a","times":"many"}`, `times: type: many has type "string", want "integer"`, true},
		{"echo", `[1]`, "want a JSON object", true},
		{"Echo", `{}`, "did you mean echo?", true},
		{"bash", `{}`, "the core tools are call_tool, echo", true},
		{"call_tool", `{"arguments":{}}`, `send {"name"`, true},
		{"call_tool", `{"name":"echo","arguments":{"text":"rm"}}`, "refused by the gate", true},
	} {
		if res := call(t, registry(), c.name, c.args); res.IsError != c.fails || !strings.Contains(res.Content, c.want) {
			t.Errorf("%s %s: got %+v, want %q", c.name, c.args, res, c.want)
		}
	}
}

func TestThePathFailsClosed(t *testing.T) {
	r := tools.NewRegistry(tools.Options{})
	r.Set("test", []tools.Tool{echo()}, nil)
	if res := call(t, r, "echo", `{"text":"a"}`); !res.Refused {
		t.Errorf("with no gate: %+v", res)
	}

	silent, panicky := echo(), echo()
	silent.Access = nil
	panicky.Name, panicky.Run = "panicky", func(context.Context, *tools.Call) (tools.Result, error) { panic("boom") }
	r = registry()
	r.Set("test", []tools.Tool{silent, panicky}, nil)
	if res := call(t, r, "echo", `{"text":"a"}`); !res.Refused {
		t.Errorf("a tool that states no access: %+v", res)
	}
	if res := call(t, r, "panicky", `{"text":"a"}`); !res.IsError || !strings.Contains(res.Content, "boom") {
		t.Errorf("a tool that panics: %+v", res)
	}

	r = tools.NewRegistry(tools.Options{Gate: gate, BeforeChange: func(context.Context, trust.Request) (func(), error) { return nil, errors.New("disk full") }})
	r.Set("test", []tools.Tool{echo()}, nil)
	if res := call(t, r, "echo", `{"text":"a"}`); res.Content != "disk full" {
		t.Errorf("a failed checkpoint: %+v", res)
	}
}

func TestResultsAreCapped(t *testing.T) {
	res := call(t, registry(), "echo", `{"text":"é","times":100000}`)
	if len(res.Content) > 50_000 || !utf8.ValidString(res.Content) || !strings.Contains(res.Content, "left out") {
		t.Errorf("%d bytes", len(res.Content))
	}
}

func TestLayers(t *testing.T) {
	as := func(layer tools.Layer) []tools.Tool {
		tool := echo()
		tool.Layer = layer
		return []tools.Tool{tool}
	}
	r := tools.NewRegistry(tools.Options{})
	for _, layer := range []tools.Layer{tools.Forged, tools.MCP, tools.Core} {
		r.Set(string(layer), as(layer), nil)
	}
	for _, want := range []tools.Layer{tools.Core, tools.MCP, tools.Forged} {
		if tool, _ := r.Lookup("echo"); tool.Layer != want {
			t.Errorf("got %q, want %q", tool.Layer, want)
		}
		r.Set(string(want), nil, nil)
	}
	if _, ok := r.Lookup("echo"); ok {
		t.Error("an unloaded tool is still there")
	}
}

func TestHooks(t *testing.T) {
	hook := func(event, match string, out tools.HookOutput, err error) tools.Hook {
		return tools.Hook{Name: "h", Event: event, Match: match, Run: func(context.Context, tools.HookInput) (tools.HookOutput, error) { return out, err }}
	}
	rewrite := func(text string) tools.Hook {
		return hook("toolcall", "ec*", tools.HookOutput{Arguments: fmt.Appendf(nil, `{"text":%q}`, text)}, nil)
	}
	crash := errors.New("crashed")
	for name, c := range map[string]struct {
		hooks   []tools.Hook
		want    string
		refused bool
	}{
		"the last rewrite stands":     {[]tools.Hook{rewrite("b"), rewrite("c")}, "c", false},
		"the gate judges the rewrite": {[]tools.Hook{rewrite("rm")}, "refused by the gate", true},
		"refusal":                     {[]tools.Hook{hook("toolcall", "", tools.HookOutput{Refuse: "lint first"}, nil)}, "refused by hook h: lint first", true},
		"a crashed guard refuses":     {[]tools.Hook{hook("toolcall", "", tools.HookOutput{}, crash)}, "hook h failed, which refuses: crashed", true},
		"another tool's guard":        {[]tools.Hook{hook("toolcall", "other", tools.HookOutput{}, crash)}, "a", false},
		"a crashed result hook":       {[]tools.Hook{hook("toolresult", "", tools.HookOutput{}, crash)}, "a", false},
		"a changed result":            {[]tools.Hook{hook("toolresult", "", tools.HookOutput{Content: new("otter"), Context: "more"}, nil)}, "[redacted]\n\nmore", false},
	} {
		res := call(t, registry(c.hooks...), "call_tool", `{"name":"echo","arguments":{"text":"a"}}`)
		if res.Content != c.want || res.Refused != c.refused {
			t.Errorf("%s: got %+v", name, res)
		}
	}
}

func TestInnerCallsHaveAParentAndADepthLimit(t *testing.T) {
	r := registry()
	self := echo()
	self.Run = func(ctx context.Context, c *tools.Call) (tools.Result, error) {
		return c.Invoke(ctx, "echo", c.Arguments), nil
	}
	r.Set("test", []tools.Tool{self}, nil)
	var ids, parents []string
	res := r.Call(t.Context(), tools.Call{Name: "echo", Arguments: []byte(`{"text":"a"}`), Emit: func(e event.Event) {
		if e.Type == event.ToolCall {
			ids, parents = append(ids, e.ID), append(parents, e.Parent)
		}
	}})
	if !strings.Contains(res.Content, "4 levels deep") || len(ids) != 5 || !slices.Equal(parents, append([]string{""}, ids[:4]...)) {
		t.Errorf("%+v; ids %q, parents %q", res, ids, parents)
	}
}

func TestEventsHoldNoSecret(t *testing.T) {
	var events []event.Event
	registry().Call(t.Context(), tools.Call{Name: "echo", Arguments: json.RawMessage(`{"text":"an otter"}`), Emit: func(e event.Event) { events = append(events, e) }})
	if text, err := json.Marshal(events); err != nil || strings.Contains(string(text), "otter") || strings.Count(string(text), "an [redacted]") != 3 { // arguments, subject and result
		t.Errorf("%s, %v", text, err)
	}
}

func TestAContributeHookCannotSilenceTheOthers(t *testing.T) {
	hook := func(out tools.HookOutput) tools.Hook {
		return tools.Hook{Name: "h", Event: "contribute", Run: func(context.Context, tools.HookInput) (tools.HookOutput, error) { return out, nil }}
	}
	var told string
	out := registry(hook(tools.HookOutput{Refuse: "broken"}), hook(tools.HookOutput{Context: "kept"})).
		RunHooks(t.Context(), tools.HookInput{Event: "contribute"}, func(e event.Event) { told += e.Text })
	if out.Context != "kept" || !strings.Contains(told, "broken") {
		t.Errorf("%+v, and the user was told %q", out, told)
	}
}

func TestOnlyCommandsThatReadRunSideBySide(t *testing.T) {
	r := tools.NewRegistry(tools.Options{Workspace: t.TempDir()})
	r.Set("test", []tools.Tool{{Name: "shell", Parallel: true}}, nil)
	for command, want := range map[string]bool{
		"git status": true, "grep -r x . 2>/dev/null | head": true, "sleep 1; cat a": true,
		"sleep 5": false, "cat a > b": false, "ls && make": false, "echo $(touch a)": false, `echo "open`: false,
	} {
		args, _ := json.Marshal(map[string]string{"command": command})
		if got := r.Parallel("shell", args); got != want {
			t.Errorf("%s: side by side = %v", command, got)
		}
	}
}
