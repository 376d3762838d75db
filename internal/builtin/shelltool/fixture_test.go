package shelltool

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/policy/opening"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

var (
	outside  = trust.Grant{Unsandboxed: true}
	inside   = trust.Grant{}
	readOnly = trust.Grant{ReadOnly: true}
)

const key = "fake-otter-4417"

type args = map[string]any

type fixture struct {
	testing.TB
	paths.Dirs
	shell    *Shell
	registry *tools.Registry
	grant    trust.Grant
	asked    trust.Access
	ctx      context.Context
	session  string
	// onOutput is given each piece of live output.
	onOutput func(string)
}

// everywhere runs a test outside the sandbox and inside it.
func everywhere(t *testing.T, test func(*fixture), env ...string) {
	t.Run("outside", func(t *testing.T) { test(newFixture(t, outside, env...)) })
	t.Run("inside", func(t *testing.T) { test(newFixture(t, inside, env...)) })
}

func newFixture(tb testing.TB, grant trust.Grant, env ...string) *fixture {
	f := &fixture{TB: tb, Dirs: paths.Under(paths.Real("/", tb.TempDir())), grant: grant, ctx: tb.Context(), onOutput: func(string) {}}
	f.must(os.MkdirAll(f.Workspace, 0o755))
	f.must(os.MkdirAll(f.Home, 0o755))
	box := sandbox.New(sandbox.Options{Dirs: f.Dirs})
	var scrubber vault.Scrubber
	scrubber.Add(key)
	env = append([]string{
		"PATH=/usr/bin:/bin", "HOME=" + f.Home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com",
	}, env...)
	f.shell = New(Options{
		Dirs: f.Dirs, Sandbox: box, Env: vault.ChildEnv(env), Scrub: scrubber.Scrub, Owner: OwnerOf,
		Hidden: func(string) (bool, []string) { return false, nil },
		Rights: func(string) Rights { return Rights{Set: opening.Set{Dirs: f.Dirs}} },
		Notify: func(_, _, _ string) {}, JobsChanged: func(string) {},
	})
	tb.Cleanup(func() {
		f.shell.Close()
		box.Close()
	})
	if !grant.Unsandboxed {
		if err := box.Enforces(sandbox.Command(false)); err != nil {
			tb.Skip(err)
		}
	}
	f.registry = tools.NewRegistry(tools.Options{Scrub: scrubber.Scrub, Gate: func(_ context.Context, r trust.Request) (trust.Grant, error) {
		f.asked = r.Access
		return f.grant, nil
	}})
	f.registry.Set("shell", f.shell.Tools(), nil)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) needs(program string) {
	if _, err := exec.LookPath(program); err != nil {
		f.Skip("needs " + program)
	}
}

func (f *fixture) write(name, text string) {
	path := filepath.Join(f.Workspace, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o755))
	f.must(os.WriteFile(path, []byte(text), 0o755))
}

type result struct {
	tools.Result
	tb testing.TB
}

func (f *fixture) call(tool string, a args) result {
	data, err := json.Marshal(a)
	f.must(err)
	return result{f.registry.Call(f.ctx, tools.Call{Name: tool, Arguments: data, Session: f.session, Emit: func(e event.Event) {
		if e.Type == event.Progress && e.Kind == "output" {
			f.onOutput(e.Text)
		}
	}}), f.TB}
}

func (f *fixture) run(line string) result { return f.call("run_shell_command", args{"command": line}) }

func (f *fixture) start(line string) result {
	return f.call("run_shell_command", args{"command": line, "background": true})
}

func (f *fixture) job(action string, id int) result {
	return f.call("job", args{"action": action, "id": id})
}

// setUp runs a command outside the sandbox.
func (f *fixture) setUp(line string) {
	f.Helper()
	defer func(grant trust.Grant) { f.grant = grant }(f.grant)
	f.grant = outside
	if res := f.run("set -e; " + line); res.IsError {
		f.Fatal(res.Content)
	}
}

func (r result) check(isError bool, parts []string) result {
	r.tb.Helper()
	if r.IsError != isError {
		r.tb.Errorf("IsError = %v for %.2000q", r.IsError, r.Content)
	}
	for _, part := range parts {
		if !strings.Contains(r.Content, part) {
			r.tb.Errorf("%q is missing from %.2000q", part, r.Content)
		}
	}
	return r
}

func (r result) ok(parts ...string) result     { r.tb.Helper(); return r.check(false, parts) }
func (r result) failed(parts ...string) result { r.tb.Helper(); return r.check(true, parts) }

func (r result) lacks(parts ...string) {
	r.tb.Helper()
	for _, part := range parts {
		if strings.Contains(r.Content, part) {
			r.tb.Errorf("%q is in %.2000q", part, r.Content)
		}
	}
}

// lifeline makes a named pipe for processes to hold open. The function returns
// once all of them are dead.
func (f *fixture) lifeline(name string) (awaitDeath func()) {
	path := filepath.Join(f.Workspace, name)
	f.must(syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	f.must(err)
	f.Cleanup(func() { pipe.Close() })
	return func() {
		f.Helper()
		_ = pipe.SetReadDeadline(time.Now().Add(time.Minute)) // macOS has none for a named pipe, and fails at once
		if _, err := io.ReadAll(pipe); err != nil {
			f.Errorf("a process is left: %v", err)
		}
	}
}
