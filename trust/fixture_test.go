package trust

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

const isLinux = runtime.GOOS == "linux"

// fixture is a workspace, a home and a gate that has a sandbox.
type fixture struct {
	testing.TB
	dirs    paths.Dirs
	store   *Store
	gate    *Gate
	rules   []Rule
	sandbox error
	asked   []Question
}

func newFixture(t testing.TB, mode Mode, rules ...string) *fixture {
	f := &fixture{TB: t, dirs: paths.Under(paths.Real("/", t.TempDir()))}
	f.write("a.txt", "pkg/b.go", "../outside.txt", ".env")
	f.store = NewStore(f.dirs.TrustFile(), f.dirs.Workspace, false)
	for _, r := range rules {
		effect, text, _ := strings.Cut(r, " ")
		f.rules = append(f.rules, Rule{effect, text, "config.toml:7"})
	}
	f.gate = NewGate(Options{
		Dirs: f.dirs, Mode: mode, Store: f.store,
		Rules: func() []Rule { return f.rules }, Sandbox: func(bool) error { return f.sandbox },
	})
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.dirs.Workspace, name) }

func (f *fixture) write(names ...string) {
	for _, name := range names {
		f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
		old, _ := os.ReadFile(f.path(name))
		f.must(os.WriteFile(f.path(name), append(old, "line\n"...), 0o644))
	}
}

func (f *fixture) git(args ...string) {
	f.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		f.Skip("git is not installed")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Env = f.dirs.Workspace, []string{"HOME=" + f.dirs.Home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (f *fixture) commitAll() {
	f.git("init", "-q")
	f.git("add", "-A")
	f.git("commit", "-qm", "all")
}

// check answers any question with answer, and returns "runs", "asks" or "refused".
func (f *fixture) check(req Request, answer Answer) (outcome string, grant Grant, err error) {
	f.asked = nil
	f.gate.SetAsker(func(_ context.Context, q Question) (Answer, error) {
		f.asked = append(f.asked, q)
		return answer, nil
	})
	grant, err = f.gate.Check(context.Background(), req)
	switch {
	case len(f.asked) > 0:
		return "asks", grant, err
	case err != nil:
		return "refused", grant, err
	}
	return "runs", grant, nil
}

// expect checks the outcome, and that the question or the refusal holds each phrase.
func (f *fixture) expect(req Request, want string, phrases ...string) Grant {
	f.Helper()
	got, grant, err := f.check(req, Answer{Allow: true})
	said := ""
	if got == "asks" {
		said = f.asked[0].Reason
	} else if err != nil {
		said = err.Error()
	}
	if got != want {
		f.Errorf("%s %+v: %s, want %s (%s)", f.gate.Mode(), req.Access, got, want, said)
	}
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			f.Errorf("%+v: %q does not say %q", req.Access, said, phrase)
		}
	}
	return grant
}

func command(line string) Request {
	return Request{Tool: "run_shell_command", Access: Access{Command: line}}
}

func outside(line string) Request {
	return Request{Tool: "run_shell_command", Access: Access{Command: line, Unsandboxed: true}}
}

func reading(path string) Request {
	return Request{Tool: "read_file", Access: Access{Reads: []string{path}}}
}

func writing(path string) Request {
	return Request{Tool: "write_file", Access: Access{Writes: []string{path}}}
}

func plugin(capabilities ...string) Request {
	return Request{Tool: "tally", Access: Access{Capabilities: capabilities}}
}

func fetching(host string) Request {
	return Request{Tool: "web_fetch", Access: Access{Hosts: []string{host}}}
}
