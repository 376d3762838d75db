package forge_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

func TestMain(m *testing.M) {
	forge.WorkerMain()
	code := m.Run()
	proc.Shutdown()
	os.Exit(code)
}

// agent is a forge behind a real registry and gate, in folders of its own.
type agent struct {
	testing.TB
	*forge.Forge
	dirs     paths.Dirs
	store    *trust.Store
	gate     *trust.Gate
	registry *tools.Registry
	sandbox  *sandbox.Sandbox
	env      map[string]string
	changed  chan struct{}
	noticed  chan string

	mu     sync.Mutex
	events []event.Event
}

// newAgent starts in a trusted folder, in full mode, with no toolchain.
func newAgent(t testing.TB, configure ...func(*forge.Options)) *agent {
	t.Helper()
	dirs := paths.Under(paths.Real("/", t.TempDir()))
	must(t, os.MkdirAll(dirs.Workspace, 0o755))
	must(t, trust.NewStore(dirs.TrustFile(), dirs.Workspace, false).Trust())
	return openAgent(t, dirs, map[string]string{}, configure...)
}

func openAgent(t testing.TB, dirs paths.Dirs, env map[string]string, configure ...func(*forge.Options)) *agent {
	t.Helper()
	a := &agent{TB: t, dirs: dirs, env: env, changed: make(chan struct{}, 1), noticed: make(chan string, 1000)}
	a.store = trust.NewStore(dirs.TrustFile(), dirs.Workspace, false)
	a.sandbox = sandbox.New(sandbox.Options{Dirs: dirs})
	a.gate = trust.NewGate(trust.Options{
		Dirs: dirs, Mode: trust.Full, Store: a.store,
		Sandbox: func(readOnly bool) error { return a.sandbox.Enforces(sandbox.Command(readOnly)) },
	})
	a.registry = tools.NewRegistry(tools.Options{Workspace: dirs.Workspace, Gate: a.gate.Check})
	opts := forge.Options{
		Dirs: dirs, Sandbox: a.sandbox, Registry: a.registry, Trust: a.store,
		Getenv: func(name string) string { return env[name] },
		Notify: func(e event.Event) { a.noticed <- e.Text },
		Changed: func() {
			select {
			case a.changed <- struct{}{}:
			default:
			}
		},
	}
	for _, f := range configure {
		f(&opts)
	}
	var err error
	a.Forge, err = forge.New(opts)
	must(t, err)
	t.Cleanup(func() {
		a.Close()
		a.sandbox.Close()
	})
	return a
}

// restart returns what a new process in the same folders would have.
func (a *agent) restart() *agent { return openAgent(a.TB, a.dirs, a.env) }

var goCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output()
	return strings.TrimSpace(string(out))
})

// withToolchain must come before the first call. It lends the forge this
// machine's build cache, since filling a new one takes many seconds.
func (a *agent) withToolchain() *agent {
	a.Helper()
	a.env["PATH"], a.env["HOME"] = os.Getenv("PATH"), os.Getenv("HOME")
	if _, err := a.Toolchain(); err != nil || !filepath.IsAbs(goCache()) {
		a.Skip("no native engine:", err)
	}
	must(a, os.MkdirAll(filepath.Join(a.dirs.Cache, "forge"), 0o700))
	must(a, os.Symlink(goCache(), filepath.Join(a.dirs.Cache, "forge", "gocache")))
	return a
}

func (a *agent) needsKernel() *agent {
	a.Helper()
	if err := a.sandbox.Enforces(sandbox.Policy{Write: true, Exec: true}); err != nil {
		a.Skip("plugins are not confined here:", err)
	}
	return a
}

// inBothEngines runs a test once for each engine.
func inBothEngines(t *testing.T, test func(a *agent, engine string), configure ...func(*forge.Options)) {
	t.Run("yaegi", func(t *testing.T) { test(newAgent(t, configure...), "yaegi") })
	t.Run("native", func(t *testing.T) { test(newAgent(t, configure...).withToolchain(), "native") })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write saves a file of the workspace, or one with an absolute path.
func (a *agent) write(path, content string) {
	a.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.dirs.Workspace, path)
	}
	must(a, os.MkdirAll(filepath.Dir(path), 0o755))
	must(a, os.WriteFile(path, []byte(content), 0o644))
}

func (a *agent) exists(path string) bool {
	_, err := os.Lstat(filepath.Join(a.dirs.Workspace, path))
	return err == nil
}

func (a *agent) approveAll() { must(a, a.store.Trust(a.Items()...)) }

// call takes arguments as JSON text or as a value to encode.
func (a *agent) call(name string, args any) tools.Result {
	text, ok := args.(string)
	if !ok {
		data, err := json.Marshal(args)
		must(a, err)
		text = string(data)
	}
	return a.registry.Call(context.Background(), tools.Call{Name: name, Arguments: json.RawMessage(text), Session: "s", Emit: func(e event.Event) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.events = append(a.events, e)
	}})
}

func (a *agent) forge(name, source, examples string) tools.Result {
	return a.call("forge_plugin", map[string]any{"name": name, "source": source, "examples": json.RawMessage(examples)})
}

// run runs source as a file that the user names.
func (a *agent) run(engine, source, input string) forge.Outcome {
	a.write("try/tool.go", source)
	return a.Run(context.Background(), "try/tool.go", runOptions(engine, input))
}

func runOptions(engine, input string) forge.RunOptions {
	return forge.RunOptions{Engine: engine, Input: json.RawMessage(input)}
}

func (a *agent) ok(res tools.Result, parts ...string) {
	a.Helper()
	if res.IsError {
		a.Fatalf("the call failed: %s", res.Content)
	}
	a.contains(res.Content, parts...)
}

func (a *agent) gives(res tools.Result, want string) {
	a.Helper()
	if res.IsError || res.Content != want {
		a.Fatalf("got %q (error: %t), want %q", res.Content, res.IsError, want)
	}
}

func (a *agent) fails(res tools.Result, parts ...string) {
	a.Helper()
	if !res.IsError {
		a.Fatalf("the call succeeded: %s", res.Content)
	}
	a.contains(res.Content, parts...)
}

func (a *agent) returns(o forge.Outcome, want string) {
	a.Helper()
	if o.Stage != "" || string(o.Result) != want {
		a.Fatalf("got %s (%s: %s), want %s", o.Result, o.Stage, o.Message, want)
	}
}

func (a *agent) stops(o forge.Outcome, stage string, parts ...string) {
	a.Helper()
	if o.Stage != stage {
		a.Fatalf("stage %q (%s%s), want %q", o.Stage, o.Message, o.Result, stage)
	}
	a.contains(o.Message, parts...)
}

func (a *agent) contains(text string, parts ...string) {
	a.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			a.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

// statuses lists the plugins as "name scope status".
func (a *agent) statuses(want ...string) {
	a.Helper()
	var got []string
	for _, p := range a.List() {
		got = append(got, p.Name+" "+p.Scope+" "+p.Status)
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		a.Fatalf("plugins are %q, want %q", got, want)
	}
}

// patience only ends a test that would otherwise hang.
const patience = 2 * time.Minute

func (a *agent) awaitNotice(part string) string {
	a.Helper()
	for deadline := time.After(patience); ; {
		select {
		case text := <-a.noticed:
			if strings.Contains(text, part) {
				return text
			}
		case <-deadline:
			a.Fatalf("no notice with %q", part)
		}
	}
}

// source makes a plugin with the input {n, s}. Line 1 of body is line 10 of the file.
func source(name, allow, imports, body string) string {
	var list string
	for path := range strings.FieldsSeq(imports) {
		list += fmt.Sprintf("; %q", path)
	}
	return fmt.Sprintf("// Tool %s.\n//mentask:allow %s\npackage %[1]s\nimport (\"context\"%[3]s)\n"+
		"type Input struct {\n\tN int `json:\"n,omitempty\"`\n\tS string `json:\"s,omitempty\"`\n}\n"+
		"func Run(ctx context.Context, in Input) (any, error) {\n%s\n}\n", name, allow, list, body)
}

func times(name string, factor int) string {
	return source(name, "", "", fmt.Sprintf("return in.N * %d, nil", factor))
}
