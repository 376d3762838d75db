package forge_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// misbehave is one plugin for many faults, so that it is compiled only once.
var misbehave = source("bad", "", "errors fmt os strings time", `switch in.S {
case "error":
	return nil, errors.New("no luck")
case "panic":
	fmt.Print("so far")
	panic("oh no")
case "goroutine":
	go func() { panic("far away") }()
	time.Sleep(time.Hour)
case "recurse":
	return deep(0), nil
case "exit":
	os.Exit(0)
case "spin":
	for {
	}
case "wait":
	<-ctx.Done()
	return nil, ctx.Err()
case "hoard":
	var all [][]byte
	for {
		all = append(all, make([]byte, 256<<20))
	}
case "chatter":
	for {
		fmt.Println(strings.Repeat("x", 1000))
	}
case "large":
	return strings.Repeat("x", 2<<20), nil
case "channel":
	return make(chan int), nil
}
fmt.Println("{\"Result\": 1}")
fmt.Fprint(os.Stderr, "\x00\xff{")
return "fine", nil`) + "func deep(n int) int { return deep(n+1) + 1 }\n"

// The race detector's shadow memory counts against the limit, and when it runs
// out the detector ends the worker in its own way.
func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestFaultsHaveTheirStage(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		run := func(what string) forge.Outcome { return a.run(engine, misbehave, fmt.Sprintf(`{"s": %q}`, what)) }
		a.stops(run("error"), "run", "no luck")
		panicked := run("panic")
		a.stops(panicked, "run", "tool.go:15", "panic: oh no")
		if panicked.Output != "so far" {
			a.Errorf("printed %q", panicked.Output)
		}
		a.stops(run("goroutine"), "run", "tool.go:17", "far away")
		if !underRaceDetector() {
			a.stops(run("recurse"), "run", "stack overflow")
			a.stops(run("hoard"), "limit", "memory limit of 1000 MB")
		}
		a.stops(run("exit"), "run", "os.Exit")
		a.stops(run("channel"), "run", "chan int")
		a.stops(run("chatter"), "limit", "output limit of 1 MB")
		a.stops(run("large"), "limit", "output limit of 1 MB")
		a.stops(a.run(engine, misbehave, `{"s": 1}`), "input", "string")
		a.stops(a.run(engine, misbehave, `[1]`), "input", "object")
		a.stops(a.run(engine, misbehave, `{"s": `), "input")
		for _, what := range []string{"spin", "wait"} {
			opts := forge.RunOptions{Engine: engine, Input: fmt.Appendf(nil, `{"s": %q}`, what), Timeout: 100 * time.Millisecond}
			a.stops(a.Run(context.Background(), "try", opts), "limit", "time limit of 100ms")
		}

		fine := run("")
		if a.returns(fine, `"fine"`); fine.Output != "{\"Result\": 1}\n\x00\xff{" || fine.Engine != engine {
			a.Errorf("printed %q in %s", fine.Output, fine.Engine)
		}
	}, func(o *forge.Options) { o.OutputBytes, o.MemoryBytes = 1<<20, 1000<<20 })
}

func TestStagesBeforeRunning(t *testing.T) {
	a := newAgent(t)
	a.stops(a.run("", "package x\nfunc {", "{}"), "parse", "tool.go:2:6")
	a.stops(a.run("", "package x // caf\xe9", "{}"), "parse", "UTF-8")
	a.stops(a.run("", source("x", "", "", "return y, nil"), "{}"), "check", "tool.go:10:8: undefined: y")
	a.stops(a.run("", strings.Repeat(" ", 1<<20+1), "{}"), "limit", "source size limit")
	a.stops(a.run("native", times("x", 2), "{}"), "unsupported", "no Go toolchain")
	a.stops(a.Run(context.Background(), "nothing", forge.RunOptions{}), "parse", "no plugin or file")
}

func TestSourceAsEditorsSaveIt(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		clean := "//go:build ignore\n\n" + source("x", "", "", "return `a\nb`, nil")
		var utf16 strings.Builder
		for _, b := range []byte(clean) {
			utf16.Write([]byte{b, 0})
		}
		for _, saved := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), "\xff\xfe" + utf16.String()} {
			a.returns(a.run(engine, saved, ""), `"a\nb"`)
		}
	})
}

// workers calls a plugin that does what body says, and tells the workers that
// served it apart by their pipes. Inside a sandbox, all have the same process id.
func workers(a *agent, name, imports, body string, calls int) map[string]bool {
	a.Helper()
	a.write(filepath.Join(a.dirs.Config, "plugins", name+".go"), source(name, "", "fmt os "+imports,
		"pipe, err := os.Stdout.Stat()\n"+body+"\nif count++; count > 1 { panic(count) }\nreturn fmt.Sprint(pipe.Sys()), err")+"var count int\n")
	seen := map[string]bool{}
	for range calls {
		res := a.call(name, "{}")
		a.ok(res)
		seen[res.Content] = true
	}
	return seen
}

func TestWorkersStayWarmUnlessSoiled(t *testing.T) {
	a := newAgent(t)
	if seen := workers(a, "clean", "", "", 3); len(seen) != 1 {
		t.Errorf("three calls took %d workers", len(seen))
	}
	for name, tc := range map[string]struct{ imports, body string }{
		"goroutine": {"time", "go time.Sleep(time.Hour)"},
		"setting":   {"log", "log.SetFlags(0)"},
		"variable":  {"time", "time.Local = time.UTC"},
		"stream":    {"", "os.Stdout.Close()"},
	} {
		if seen := workers(a, name, tc.imports, tc.body, 2); len(seen) != 2 {
			t.Errorf("%s: a worker was used again", name)
		}
	}
}

func TestIdleWorkersAreBounded(t *testing.T) {
	a := newAgent(t)
	first := workers(a, "first", "", "", 1)
	for i := range limits.PluginWorkers {
		workers(a, fmt.Sprint("other", i), "", "", 1)
	}
	if first[a.call("first", "{}").Content] {
		t.Error("the longest idle worker is still alive")
	}
}

func TestSpareWorkerServesOnePlugin(t *testing.T) {
	a := newAgent(t)
	a.Warm()
	for factor := range 3 {
		a.returns(a.run("", times("x", factor), `{"n": 1}`), fmt.Sprint(factor))
	}
}

func TestCancellingKillsTheWorkersChildren(t *testing.T) {
	a := newAgent(t)
	// The child holds the pipe open for writing, so the pipe ends when it does.
	must(t, mkfifo(filepath.Join(a.dirs.Workspace, "alive")))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- readToEnd(filepath.Join(a.dirs.Workspace, "alive"), cancel) }()

	a.env["PATH"] = "/usr/bin:/bin"
	a.write("try/tool.go", source("x", "exec write", "os/exec", `return nil, exec.Command("sh", "-c", "exec sleep 600 >alive").Run()`))
	a.stops(a.Run(ctx, "try", forge.RunOptions{Engine: "yaegi"}), "run", "interrupted")
	select {
	case err := <-ended:
		must(t, err)
	case <-time.After(patience):
		t.Fatal("the child is still running")
	}
}

func TestHostCallPassesTheGate(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		type input struct {
			N int `json:"n"`
		}
		a.registry.Set("test", []tools.Tool{tools.New("square", "",
			func(_ context.Context, _ *tools.Call, in input) (trust.Access, error) {
				return trust.Access{NeedsTrust: in.N == 99}, nil
			},
			func(_ context.Context, _ *tools.Call, in input) (tools.Result, error) {
				return tools.Result{Content: fmt.Sprint(in.N * in.N)}, nil
			})}, nil)
		must(a, a.store.Revoke())
		fanOut := source("x", "tools", "mentask/host sync", `out := make([]string, in.N)
var wg sync.WaitGroup
for i := 0; i < in.N; i++ {
	wg.Add(1)
	go func(i int) {
		defer wg.Done()
		text, err := host.Call(ctx, "square", map[string]int{"n": i})
		if err != nil {
			text = err.Error()[:7]
		}
		out[i] = text
	}(i)
}
wg.Wait()
return out[97:], nil`)
		a.returns(a.run(engine, fanOut, `{"n": 101}`), `["9409","9604","refused","10000"]`)
	})
}

func TestPluginsCallPluginsToABoundedDepth(t *testing.T) {
	a := newAgent(t)
	a.ok(a.forge("noisy", source("noisy", "", "fmt", "fmt.Println(1)\nreturn []int{in.N}, nil"), `[{"want": [0]}]`))
	relay := source("relay", "tools", "mentask/host", "if in.S == \"relay\" {\nreturn host.Call(ctx, in.S, in)\n}\nreturn host.Call(ctx, in.S, Input{N: in.N})")
	a.ok(a.forge("relay", relay, `[{"input": {"s": "noisy"}, "want": "[0]"}, {"input": {"s": "x"}, "tools": {"x": "canned"}, "want": "canned"}]`))

	a.events = nil
	a.gives(a.call("relay", `{"s": "noisy", "n": 3}`), "[3]")
	if outer, inner := a.events[0], a.events[1]; inner.Type != event.ToolCall || inner.Parent != outer.ID {
		t.Errorf("the inner call's event is %+v", inner)
	}
	a.fails(a.call("relay", `{"s": "relay"}`), "levels deep")
}

func (a *agent) engineOf(name string) string {
	a.Helper()
	o := a.Run(context.Background(), name, forge.RunOptions{Input: json.RawMessage("{}")})
	if o.Stage != "" {
		a.Fatal(o.Message)
	}
	return o.Engine
}

// awaitNative polls, since moving to a build is silent.
func (a *agent) awaitNative(name string) {
	a.Helper()
	for deadline := time.Now().Add(patience); a.engineOf(name) != "native"; {
		if time.Now().After(deadline) {
			a.Fatal("calls never moved to the native build")
		}
	}
}

func TestCallsMoveToTheNativeBuild(t *testing.T) {
	a := newAgent(t).withToolchain()
	a.ok(a.forge("remote", source("remote", "net", "", "return 0, nil"), `[{"want": 0}]`))
	a.ok(a.forge("scale", times("scale", 2), twoIsFour))
	a.awaitNative("scale")
	a.gives(a.call("scale", `{"n": 21}`), "42")
	if engine := a.restart().engineOf("scale"); engine != "native" {
		t.Errorf("a new process uses %s", engine)
	}

	// A build that the user asked for is not wasted.
	a.write(filepath.Join(a.dirs.Config, "plugins", "byhand.go"), times("byhand", 2))
	a.returns(a.Run(context.Background(), "byhand", runOptions("native", "")), "0")
	if engine := a.restart().engineOf("byhand"); engine != "native" {
		t.Errorf("after a native run it uses %s", engine)
	}

	// Examples that may reach outside run again only when the user asks.
	if engine := a.engineOf("remote"); engine != "yaegi" {
		t.Errorf("a plugin with net moved to %s unasked", engine)
	}
	a.Test(context.Background(), "remote", forge.RunOptions{Engine: "native"})
	if engine := a.engineOf("remote"); engine != "native" {
		t.Errorf("after its examples passed natively it uses %s", engine)
	}
}

func TestDisagreementIsReportedAndNativeStands(t *testing.T) {
	a := newAgent(t).withToolchain()
	// Only a native build has this module as its main one.
	body := "info, ok := debug.ReadBuildInfo()\nreturn ok && info.Main.Path == \"mentask\", nil"
	a.ok(a.forge("which", source("which", "", "runtime/debug", body), `[{"want": false}]`))
	a.contains(a.awaitNotice("disagree"), "example 1 of which", "yaegi gave false")
	a.gives(a.call("which", "{}"), "true")
}

func TestWhatTheInterpreterRefusesRunsNatively(t *testing.T) {
	refused := source("x", "", "expvar", `return expvar.Get("nothing") == nil, nil`)
	newAgent(t).stops(newAgent(t).run("auto", refused, ""), "unsupported", "no Go toolchain")

	a := newAgent(t).withToolchain()
	a.stops(a.run("yaegi", refused, ""), "unsupported", "tool.go:")
	a.ok(a.forge("x", refused, `[{"want": true}]`))
	a.gives(a.call("x", "{}"), "true")
}

func TestUnfitToolchainsArePassedOver(t *testing.T) {
	for want, place := range map[string]func(*agent) (root, version string){
		"is not Go 1.26":  func(a *agent) (string, string) { return filepath.Join(a.dirs.Home, "go"), "go1.21.3" },
		"no Go toolchain": func(a *agent) (string, string) { return filepath.Join(a.dirs.Workspace, "go"), "go1.26.0" },
	} {
		a := newAgent(t)
		root, version := place(a)
		a.write(root+"/VERSION", version+"\n")
		a.write(root+"/bin/go", "#!/bin/sh\nexit 1\n")
		must(t, os.Chmod(root+"/bin/go", 0o755))
		a.env["PATH"] = root + "/bin"
		_, err := a.Toolchain()
		a.contains(fmt.Sprint(err), want)
		a.ok(a.forge("scale", times("scale", 2), twoIsFour))
	}
}

func mkfifo(path string) error { return syscall.Mkfifo(path, 0o666) }

// readToEnd calls opened once a writer has opened the pipe.
func readToEnd(path string, opened func()) error {
	f, err := os.Open(path)
	if opened(); err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(io.Discard, f)
	return err
}

func TestARefusedHostCallIsNoFaultOfThePlugin(t *testing.T) {
	a := newAgent(t)
	a.registry.Set("test", nil, []tools.Hook{{Name: "guard", Event: "toolcall", Match: "run_go",
		Run: func(context.Context, tools.HookInput) (tools.HookOutput, error) {
			return tools.HookOutput{Refuse: "not today"}, nil
		}}})
	relay := source("relay", "tools", "mentask/host", "if in.N > 0 {\nreturn host.Call(ctx, \"relay\", Input{S: in.S})\n}\nreturn host.Call(ctx, in.S, struct{}{})")
	a.ok(a.forge("relay", relay, `[{"input": {"s": "x"}, "tools": {"x": "canned"}, "want": "canned"}]`))
	for _, input := range []string{`{"s": "run_go"}`, `{"s": "run_go", "n": 1}`} {
		res := a.call("relay", input)
		if a.fails(res, "not today"); strings.Contains(res.Content, "forge_plugin") {
			t.Errorf("%s: %s", input, res.Content)
		}
	}
	a.fails(a.call("relay", `{"s": "no_such_tool"}`), "mended source")
}

func TestASlowCallByTheUserStartsTheBuild(t *testing.T) {
	a := newAgent(t).withToolchain()
	a.write(filepath.Join(a.dirs.Config, "plugins", "slow.go"), source("slow", "", "time", "time.Sleep(time.Duration(in.N))\nreturn 0, nil"))
	a.returns(a.Run(context.Background(), "slow", runOptions("auto", fmt.Sprintf(`{"n": %d}`, 2*limits.PluginSlowCall))), "0")
	a.awaitNative("slow")
}
