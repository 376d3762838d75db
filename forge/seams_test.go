package forge_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

const everySeam = `// Uses all that a plugin can.
//
//mentask:allow store model
//mentask:provides context search complete
package every

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"mentask/host"
)

type Input struct{ Value string }

func Run(ctx context.Context, in Input) (string, error) {
	last, err := host.Get(ctx, "last")
	answer, askErr := host.Ask(ctx, in.Value)
	if host.Put(ctx, "bytes", "\xff") == nil {
		return "", errors.New("bytes were taken for text")
	}
	return last + "|" + answer, errors.Join(err, askErr, host.Put(ctx, "last", in.Value),
		host.Attach(ctx, "shot", []byte("\x89PNG\r\n\x1a\n\xff")), host.Attach(ctx, "false.png", nil))
}

func Context(ctx context.Context) (string, error) {
	last, err := host.Get(ctx, "last")
	return "last was " + last, err
}

func Search(ctx context.Context, query string) ([]host.Hit, error) {
	return []host.Hit{{Title: "On " + query, Text: "one\ntwo"}}, nil
}

func Complete(ctx context.Context, r host.Request) (host.Reply, error) {
	_, err := host.Ask(ctx, "again")
	call := host.ToolCall{Name: r.Tools[0].Name, Arguments: json.RawMessage("{}")}
	return host.Reply{Text: fmt.Sprint(r.System, " ", r.Messages[0].Text, " ", err != nil), Calls: []host.ToolCall{call, call}}, nil
}
`

func (a *agent) seam(name, prompt string) string {
	return a.registry.RunHooks(context.Background(), tools.HookInput{Event: name, Prompt: prompt}, func(e event.Event) { a.noticed <- e.Text }).Context
}

func (a *agent) equal(got, want string) {
	a.Helper()
	if got != want {
		a.Fatalf("got %q, want %q", got, want)
	}
}

func TestSeamsAndHostFunctions(t *testing.T) {
	var files []string
	inBothEngines(t, func(a *agent, engine string) {
		a.write(".mentask/plugins/every/tool.go", everySeam)
		a.write(".mentask/plugins/every/examples.json", `[
			{"input": {"Value": "x"}, "tools": {"host.Ask": "canned"}, "want": "|canned"},
			{"input": {"Value": "x"}, "want_error": "no reply for host.Ask"},
			{"hook": "context", "want": "last was "},
			{"hook": "search", "input": "x", "want": [{"title": "On x", "text": "one\ntwo"}]}]`)
		a.approveAll()
		files = nil
		// Passing natively moves all later calls to the build.
		for _, o := range a.Test(context.Background(), "every", forge.RunOptions{Engine: engine}) {
			a.equal(o.Engine+o.Message, engine)
		}
		a.equal(fmt.Sprint(files), "[]")

		a.returns(a.Run(context.Background(), "every", runOptions(engine, `{"Value": "a"}`)), `"|A"`)
		res := a.call("every", `{"Value": "b"}`)
		a.gives(res, "a|B")
		a.equal(res.Note, "The user was given: shot, false.png")
		if len(res.Images) != 1 || string(res.Images[0].Data) != "\x89PNG\r\n\x1a\n\xff" {
			a.Fatalf("the model gets %v, want the one real picture", res.Images)
		}
		a.equal(fmt.Sprint(files[2:]), "[s shot image/png 9 s false.png image/png 0]")
		a.equal(a.restart().seam("context", ""), "From the plugin every:\nlast was b")
		a.equal(a.seam("search", "owls"), "Found by the plugin every:\n- On owls: one\n  two")

		model, err := a.Provider("every")
		must(a, err)
		request := llm.Request{System: "sys", Tools: []llm.ToolSpec{{Name: "t"}}, Messages: []llm.Message{{Role: llm.User, Text: "hi"}}}
		reply, err := model.Stream(context.Background(), request, func(llm.Delta) {})
		must(a, err)
		a.equal(reply.Message.Text, "sys hi true")
		if calls := reply.Message.Calls; len(calls) != 2 || calls[0].Name != "t" || calls[0].ID == "" || calls[0].ID == calls[1].ID {
			a.Fatalf("the calls are %v", calls)
		}

		must(a, a.Promote("every"))
		a.contains(a.seam("context", ""), "last was b")
		must(a, a.Remove("every"))
		a.equal(a.seam("context", "")+a.seam("search", "owls"), "")
		if _, err := model.Stream(context.Background(), request, func(llm.Delta) {}); err == nil {
			a.Fatal("a removed plugin still answers")
		}
		left, _ := filepath.Glob(filepath.Join(a.dirs.Data, "plugin-stores", "*", "*"))
		a.equal(fmt.Sprint(left), "[]")
	}, func(o *forge.Options) {
		o.Ask = func(_ context.Context, _, _, prompt string) (string, error) { return strings.ToUpper(prompt), nil }
		o.Attach = func(session string, file event.Event, _ []byte) error {
			files = append(files, fmt.Sprint(session, " ", file.Name, " ", file.MediaType, " ", file.Size))
			return nil
		}
	})
}

func standing(name, body string) string {
	return fmt.Sprintf("// Gives text.\n//mentask:provides context\npackage %s\nimport \"context\"\nfunc Context(context.Context) (string, error) { %s }\n", name, body)
}

func TestASeamNeedsApprovalAndFailsAlone(t *testing.T) {
	a := newAgent(t)
	a.write(".mentask/plugins/a_bad.go", standing("a_bad", `panic("boom")`))
	a.write(".mentask/plugins/b_long.go", standing("b_long", `return string(make([]byte, 1<<15)), nil`))
	a.write(".mentask/plugins/good.go", standing("good", `return "fine", nil`))
	a.write(".mentask/plugins/plain.go", times("plain", 2)+`func Context(context.Context) (string, error) { return "no seam", nil }`)
	a.statuses("a_bad workspace untrusted", "b_long workspace untrusted", "good workspace untrusted", "plain workspace "+a.List()[3].Status)
	a.equal(a.seam("context", ""), "")

	a.approveAll()
	a.gives(a.call("plain", `{"n": 2}`), "4")
	a.equal(a.seam("context", ""), "From the plugin good:\nfine")
	a.contains(a.awaitNotice("hook a_bad"), "boom")
	a.contains(a.awaitNotice("hook b_long"), "passes the limit")

	a.write(".mentask/plugins/good.go", standing("good", `return "edited", nil`))
	a.equal(a.seam("context", ""), "")
	a.fails(a.forge("other", standing("other", `return "x", nil`), `[{"want": "x"}]`), "provides context")
}

func TestBadSeamsAreNamed(t *testing.T) {
	a := newAgent(t)
	for directive, want := range map[string]string{
		"context": "needs: func Context(ctx context.Context) (string, error)", "search": "needs: func Search(", "complete": "needs: func Complete(",
		"contxt": `cannot provide "contxt"`, "": "takes any of",
	} {
		a.stops(a.run("yaegi", "//mentask:provides "+directive+"\n"+times("x", 1)+"func Search() {}", ""), "check", want)
	}
	a.stops(a.run("yaegi", source("x", "", "mentask/host", `return host.Get(ctx, "k")`), ""), "check", "//mentask:allow store")
	a.stops(a.run("yaegi", source("x", "", "mentask/host", `return host.Ask(ctx, "k")`), ""), "check", "//mentask:allow model")
	a.stops(a.run("yaegi", source("x", "tools", "mentask/host", `return host.Call(ctx, "host.Get", []string{"k"})`), ""), "run", "//mentask:allow store")
}

func TestAStoreIsBoundedAndThePluginsOwn(t *testing.T) {
	a := newAgent(t)
	body := `old, err := host.Get(ctx, in.S); if err != nil { return nil, err }; return len(old), host.Put(ctx, in.S, strings.Repeat("x", in.N))`
	for _, name := range []string{"one", "two"} {
		a.write(".mentask/plugins/"+name+".go", source(name, "store", "strings mentask/host", body))
	}
	a.approveAll()
	file := a.dirs.PluginStoreFile(a.dirs.Project("plugins"), "one")
	a.write(file, `{"a":"abc"}`) // the stored format
	a.gives(a.call("one", `{"s": "a", "n": 900000}`), "3")
	a.gives(a.call("two", `{"s": "a"}`), "0")
	a.gives(a.call("run_go", map[string]any{"source": source("one", "store", "strings mentask/host", body), "input": json.RawMessage(`{"s": "a"}`)}), "0")
	a.fails(a.call("one", `{"s": "b", "n": 900000}`), "limit of 1")
	a.gives(a.call("one", `{"s": "a"}`), "900000")
	a.gives(a.call("one", `{"s": "b", "n": 900000}`), "0")

	a.write(file, `{"a":`)
	a.fails(a.call("one", `{"s": "a", "n": 1}`), "is damaged")
	kept, _ := os.ReadFile(file)
	a.equal(string(kept), `{"a":`)
}

func TestAttachmentsAreBounded(t *testing.T) {
	a := newAgent(t, func(o *forge.Options) { o.Attach = func(string, event.Event, []byte) error { return nil } })
	attach := source("x", "", "mentask/host", `for range in.N { if err := host.Attach(ctx, in.S, nil); err != nil { return nil, err } }; return 1, nil`)
	for _, name := range []string{"", "..", "../x", `a\u001b[2J`, `a\u202egnp.exe`, strings.Repeat("n", 201)} {
		a.stops(a.run("yaegi", attach, `{"n": 1, "s": "`+name+`"}`), "run", "not a plain file name")
	}
	a.returns(a.run("yaegi", attach, `{"n": 20, "s": "été 1.csv"}`), "1")
	a.stops(a.run("yaegi", attach, `{"n": 21, "s": "a"}`), "run", "may attach 20")
}

func TestASeamsProgramsGetTheFixturesOfItsConversation(t *testing.T) {
	var callers []string
	a := newAgent(t, func(o *forge.Options) {
		o.Sandbox = sandbox.New(sandbox.Options{Dirs: o.Dirs, Fixtures: func(caller string) func(string) bool {
			callers = append(callers, caller)
			return func(string) bool { return false }
		}})
		t.Cleanup(func() { o.Sandbox.Close() })
	})
	a.write(".mentask/plugins/notes.go", `//mentask:allow exec
//mentask:provides context
package notes
import "context"
func Context(context.Context) (string, error) { return "text", nil }
`)
	a.approveAll()
	a.List() // reloads
	a.registry.RunHooks(t.Context(), tools.HookInput{Event: "context", Session: "talk"}, func(event.Event) {})
	a.equal(strings.Join(callers, ","), "talk")
}
