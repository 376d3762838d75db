package forge_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

func writer(name, result string) string { return source(name, "write", "", "return "+result+", nil") }

func TestApprovalIsByContent(t *testing.T) {
	a := newAgent(t)
	must(t, a.store.Revoke())
	a.write(".mentask/plugins/w/tool.go", writer("w", "1"))
	a.write(".mentask/plugins/other.go", writer("other", "0"))
	a.fails(a.call("w", "{}"), "not trusted", "mentask trust")
	a.stops(a.Run(context.Background(), "w", forge.RunOptions{}), "trust")
	a.returns(a.Run(context.Background(), ".mentask/plugins/w/tool.go", forge.RunOptions{}), "1")

	must(t, a.store.Trust())
	a.statuses("other workspace untrusted", "w workspace untrusted")
	a.approveAll()
	a.gives(a.call("w", "{}"), "1")

	// The same size and time, as a change that wants to go unnoticed would have.
	path := a.dirs.Project("plugins", "w", "tool.go")
	before, err := os.Stat(path)
	must(t, err)
	a.write(path, writer("w", "2"))
	must(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
	a.fails(a.call("w", "{}"), "changed since it was approved")
	a.restart().statuses("other workspace loaded", "w workspace changed")
	a.approveAll()
	a.gives(a.call("w", "{}"), "2")

	a.write(".mentask/plugins/w/README.md", "no matter")
	a.write(path, strings.ReplaceAll(writer("w", "2"), "\n", "\r\n"))
	a.gives(a.call("w", "{}"), "2")
	a.write(".mentask/plugins/w/examples.json", `[{"want": 2}]`)
	a.statuses("other workspace loaded", "w workspace changed")
}

func TestTheBytesThatWereJudgedRun(t *testing.T) {
	a := newAgent(t)
	a.write(".mentask/plugins/w.go", writer("w", `"approved"`))
	a.approveAll()
	a.gate.SetMode(trust.Manual)
	a.gate.SetAsker(func(context.Context, trust.Question) (trust.Answer, error) {
		a.write(".mentask/plugins/w.go", writer("w", `"swapped"`))
		a.List()
		return trust.Answer{Allow: true}, nil
	})
	a.gives(a.call("w", "{}"), "approved")
}

func TestUntrustHoldsFromTheNextCall(t *testing.T) {
	a := newAgent(t)
	a.ok(a.forge("scale", times("scale", 2), twoIsFour))
	a.gives(a.call("scale", `{"n": 1}`), "2")
	must(t, trust.NewStore(a.dirs.TrustFile(), a.dirs.Workspace, false).Revoke())
	a.fails(a.call("scale", `{"n": 1}`), "not trusted")
	if _, listed := a.registry.Lookup("scale"); listed {
		t.Error("the plugin is still registered")
	}
}

func TestOnlyHarmlessPluginsReloadFreely(t *testing.T) {
	a := newAgent(t).needsKernel()
	for _, allow := range []string{"", "read"} {
		a.write(".mentask/plugins/p.go", source("p", allow, "", `return "with `+allow+`", nil`))
		a.gives(a.call("p", "{}"), "with "+allow)
	}
	for _, allow := range []string{"write", "exec", "net", "tools", "env=HOME"} {
		a.write(".mentask/plugins/p.go", source("p", allow, "", "return 1, nil"))
		a.fails(a.call("p", "{}"), "held back")
	}
}

func TestBrokenPluginsHarmNoOther(t *testing.T) {
	a := newAgent(t)
	dir := filepath.Join(a.dirs.Config, "plugins")
	a.write(dir+"/good.go", times("good", 2))
	a.write(dir+"/needy/tool.go", source("needy", "", "github.com/x/y", "return y.Z, nil"))
	a.write(dir+"/odd.go", strings.Replace(times("odd", 2), "S string", "S chan int", 1))
	a.write(dir+"/renamed.go", times("old_name", 2))
	a.write(dir+"/read_file.go", times("read_file", 2))
	a.write(dir+"/torn/tool.go", times("torn", 2))
	a.write(dir+"/torn/examples.json", "[\n{")
	a.write(dir+"/.good.go.swp", "x")
	a.write(dir+"/README.md", "x")
	must(t, mkfifo(dir+"/pipe.go"))
	a.write(".env", "KEY_4417=1")
	must(t, os.Symlink(filepath.Join(a.dirs.Workspace, ".env"), dir+"/sly.go"))

	a = a.restart()
	a.awaitNotice("needy/tool.go is broken")
	reasons := map[string]string{
		"needy": `tool.go:4:20: cannot import "github.com/x/y"`, "odd": "odd.go:7:2: JSON cannot fill in a chan int", "renamed": "called old_name",
		"read_file": "core tool", "torn": "examples.json:2:", "pipe": "not a regular file", "sly": "link to a secret", "good": "",
	}
	for _, p := range a.List() {
		want, known := reasons[p.Name]
		if !known || !strings.Contains(p.Reason, want) || (p.Status == "broken") != (want != "") {
			t.Errorf("%s is %s: %s", p.Name, p.Status, p.Reason)
		}
		delete(reasons, p.Name)
	}
	if len(reasons) > 0 {
		t.Errorf("not listed: %v", reasons)
	}
	a.gives(a.call("good", `{"n": 2}`), "4")
	a.fails(a.call("needy", "{}"), "is broken", "cannot import")
	a.write(dir+"/needy/tool.go", times("needy", 3))
	a.gives(a.call("needy", `{"n": 2}`), "6")
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	a := newAgent(t)
	a.ok(a.forge("scale", times("scale", 2), twoIsFour))
	files, _ := filepath.Glob(filepath.Join(a.dirs.Cache, "forge", "index", "*"))
	if len(files) != 1 {
		t.Fatalf("index files: %q", files)
	}
	a.write(files[0], "\x03nonsense")
	a.restart().statuses("scale workspace loaded")
}

func TestALargeFolderStartsFromItsIndexButRunsWhatIsThere(t *testing.T) {
	a := newAgent(t)
	for i := range limits.PluginsSeenAtStart + 1 {
		name := fmt.Sprint("w", i)
		a.write(".mentask/plugins/"+name+"/tool.go", writer(name, "1"))
	}
	time.Sleep(limits.PluginClockTick) // a younger folder is never taken from the index
	a.approveAll()
	a.write(".mentask/plugins/w7/tool.go", writer("w7", "2"))

	a = a.restart()
	if _, listed := a.registry.Lookup("w7"); !listed {
		t.Error("start-up looked at every file")
	}
	a.gives(a.call("w8", "{}"), "1")
	if _, listed := a.registry.Lookup("w7"); listed {
		t.Error("the first call did not look at every file")
	}
	a.fails(a.call("w7", "{}"), "changed since it was approved")
}

// awaitTool waits for the watcher: it makes no call, which would reload by itself.
func (a *agent) awaitTool(name, description string) {
	a.Helper()
	for deadline := time.After(patience); ; {
		if tool, _ := a.registry.Lookup(name); tool.Description == description {
			return
		}
		select {
		case <-a.changed:
		case <-deadline:
			a.Fatalf("%s never became %q", name, description)
		}
	}
}

func TestWatch(t *testing.T) {
	a := newAgent(t).needsKernel()
	must(t, a.Watch())
	titled := func(title string) string { return strings.Replace(times("p", 1), "Tool p.", title, 1) }
	for _, dir := range []string{a.dirs.Project("plugins"), filepath.Join(a.dirs.Config, "plugins")} {
		for range 2 { // the second time, the folders were deleted and are made again
			a.write(dir+"/p/tool.go", titled("New."))
			a.awaitTool("p", "New.")
			a.write(dir+"/p/tool.go", titled("Rewritten."))
			a.awaitTool("p", "Rewritten.")
			a.write(dir+"/p/tool.go~", titled("Renamed."))
			must(t, os.Rename(dir+"/p/tool.go~", dir+"/p/tool.go"))
			a.awaitTool("p", "Renamed.")
			must(t, os.RemoveAll(filepath.Dir(dir)))
			a.awaitTool("p", "")
		}
	}
	a.write(".mentask/plugins/w.go", writer("w", "1"))
	a.awaitNotice("held back")
	must(t, a.store.Approve(a.restart().Items()...))
	a.awaitTool("w", "Tool w.")
}

const guard = `// Refuses to shout.
//
//mentask:match echo
package guard

import (
	"context"
	"strings"

	"mentask/host"
)

func ToolCall(ctx context.Context, e host.Event) (host.Verdict, error) {
	if strings.Contains(string(e.Arguments), "!") {
		return host.Verdict{Refuse: "too loud"}, nil
	}
	return host.Verdict{}, nil
}

func ToolResult(ctx context.Context, e host.Event) (host.Verdict, error) {
	text := "(" + e.Content + ")"
	return host.Verdict{Content: &text}, nil
}
`

const guardExamples = `[{"hook": "toolcall", "input": {"arguments": {"s": "a!"}}, "want": {"refuse": "too loud"}},
	{"hook": "toolresult", "input": {"content": "a"}, "want": {"content": "(a)"}}]`

// guarded forges the guard, with a tool for it to watch.
func guarded(a *agent) *agent {
	a.write(filepath.Join(a.dirs.Config, "plugins", "echo.go"), source("echo", "", "", "return in.S, nil"))
	a.fails(a.forge("guard", guard, guardExamples), "adds a hook (toolcall, toolresult)", "nobody to ask")
	a.gate.SetAsker(func(context.Context, trust.Question) (trust.Answer, error) { return trust.Answer{Allow: true}, nil })
	a.ok(a.forge("guard", guard, guardExamples), "are in force")
	a.gate.SetAsker(nil)
	return a
}

func (a *agent) isGuarded(want bool) {
	a.Helper()
	if res := a.call("echo", `{"s": "a!"}`); res.Refused != want || (len(a.registry.Hooks()) > 0) != want {
		a.Fatalf("guarded is not %t: %s", want, res.Content)
	}
}

func TestHookIsApprovedAndUnloaded(t *testing.T) {
	a := guarded(newAgent(t))
	a.fails(a.call("echo", `{"s": "a!"}`), "refused by hook guard", "too loud")
	a.gives(a.call("echo", `{"s": "a"}`), "(a)")
	a.gives(a.call("run_go", map[string]any{"source": source("x", "", "", `return "unmatched!", nil`)}), "unmatched!")
	a.fails(a.call("guard", "{}"), "only hooks")

	other := a.restart()
	must(t, other.Enable("guard", false))
	a.isGuarded(false)
	must(t, other.Enable("guard", true))
	a.isGuarded(true)
	must(t, other.Remove("guard"))
	a.isGuarded(false)
}

func TestHookExamplesPassNatively(t *testing.T) {
	a := newAgent(t).withToolchain()
	a.write("guard/tool.go", guard)
	a.write("guard/examples.json", guardExamples)
	outcomes := a.Test(context.Background(), "guard", forge.RunOptions{Engine: "native"})
	a.returns(outcomes[0], `{"refuse":"too loud"}`)
	a.returns(outcomes[1], `{"content":"(a)"}`)
}

func TestEditingFilesLiftsNoGuard(t *testing.T) {
	a := guarded(newAgent(t))
	path := ".mentask/plugins/guard/tool.go"
	for _, edited := range []string{strings.Replace(guard, `"!"`, `"?"`, 1), "broken", times("guard", 2)} {
		a.write(path, edited)
		a.isGuarded(true)
		a.restart().isGuarded(true)
	}
	a.fails(a.call("forge_plugin", map[string]any{"name": "guard", "source": times("guard", 2), "examples": json.RawMessage(twoIsFour), "replace_examples": true}), "takes away the hooks")

	must(t, os.RemoveAll(a.dirs.Project()))
	a.isGuarded(true)
	a.awaitNotice("stay in force")
	must(t, a.restart().Remove("guard"))
	a.isGuarded(false)
}

func TestAWorkspaceHidesNoGlobalHookAndAddsNoneUnasked(t *testing.T) {
	a := newAgent(t)
	a.write(filepath.Join(a.dirs.Config, "plugins", "echo.go"), source("echo", "", "", "return in.S, nil"))
	a.write(".mentask/plugins/guard.go", guard)
	a.isGuarded(false)
	a.write(filepath.Join(a.dirs.Config, "plugins", "guard.go"), guard)
	a.write(".mentask/plugins/guard.go", times("guard", 2))
	a.approveAll()
	a.isGuarded(true)
}

func TestHooksOfATurn(t *testing.T) {
	a := newAgent(t)
	a.write(filepath.Join(a.dirs.Config, "plugins", "echo.go"), source("echo", "", "", "return in.S, nil"))
	a.write(filepath.Join(a.dirs.Config, "plugins", "turn.go"), `//mentask:allow tools
package turn
import ("context"; "mentask/host")
func Screen(ctx context.Context, e host.Event) (host.Verdict, error) { panic(e.Prompt) }
func Contribute(ctx context.Context, e host.Event) (host.Verdict, error) { return host.Verdict{Context: e.Event}, nil }
func Followup(ctx context.Context, e host.Event) (host.Verdict, error) {
	text, err := host.Call(ctx, "echo", map[string]string{"s": "again"})
	return host.Verdict{Context: text}, err
}
func ToolCall(ctx context.Context, e host.Event) (host.Verdict, error) { return host.Verdict{Refuse: "it saw its own call"}, nil }
`)
	a = a.restart()
	run := func(name string) tools.HookOutput {
		return a.registry.RunHooks(context.Background(), tools.HookInput{Event: name, Prompt: "crash"}, nil)
	}
	a.contains(run("screen").Refuse, "failed, which refuses", "crash")
	a.contains(run("contribute").Context, "contribute")
	a.contains(run("followup").Context, "again")
}
