package sandbox

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mentask-go/mentask/internal/sandbox/helper"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// kernel is what a test lets the sandbox use of this machine's.
type kernel struct {
	name       string
	namespaces bool
	landlock   int
}

var (
	whole      = kernel{"whole", true, 0}
	older      = kernel{"older", true, 1}
	noUserns   = kernel{"no namespaces", false, 0}
	allKernels = []kernel{whole, older, noUserns}
)

type fixture struct {
	testing.TB
	*Sandbox
	paths.Dirs
	root string
	// denied is read in the background too.
	denied atomic.Pointer[[]string]
}

func (f *fixture) deny(globs ...string) { f.denied.Store(&globs) }

func on(t *testing.T, kernels []kernel, test func(*fixture)) {
	for _, k := range kernels {
		t.Run(k.name, func(t *testing.T) { test(newFixture(t, k)) })
	}
}

// withNamespaces runs a test of what only namespaces enforce.
func withNamespaces(t *testing.T, test func(*fixture)) { on(t, []kernel{whole, older}, test) }

func newFixture(tb testing.TB, k kernel) *fixture {
	f := &fixture{TB: tb, root: paths.Real("/", tb.TempDir())}
	f.Dirs = paths.Under(f.root)
	f.put("a.txt", "../outside/o.txt", "../home/notes.txt", "../home/.ssh/id", "../home/.netrc")
	f.deny()
	f.Sandbox = New(Options{Dirs: f.Dirs, Secrets: func() paths.Secrets { return f.Secrets(*f.denied.Load()...) }})
	f.withoutNamespaces, f.landlockAtMost = !k.namespaces, k.landlock
	tb.Cleanup(func() { f.Close() })
	conn, lacking := f.connect()
	if conn == nil || conn.Namespaces != k.namespaces || !k.namespaces && conn.Landlock < helper.LandlockScopes {
		tb.Skipf("this machine lacks what the test is about: %v", lacking)
	}
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.Workspace, name) }

// put makes files that hold "original".
func (f *fixture) put(names ...string) {
	f.Helper()
	for _, name := range names {
		f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
		f.must(os.WriteFile(f.path(name), []byte("original"), 0o644))
	}
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) intact(names ...string) {
	f.Helper()
	for _, name := range names {
		data, err := os.ReadFile(f.path(name))
		if info, _ := os.Stat(f.path(name)); err != nil || string(data) != "original" || info.Mode()&0o111 != 0 {
			f.Errorf("%s was changed: %q, %v", name, data, err)
		}
	}
}

func (f *fixture) absent(names ...string) {
	f.Helper()
	for _, name := range names {
		if _, err := os.Lstat(f.path(name)); err == nil {
			f.Errorf("%s exists", name)
		}
	}
}

func (f *fixture) env() []string { return []string{"PATH=/usr/bin:/bin", "HOME=" + f.Home} }

func (f *fixture) pipe() (r, w *os.File) {
	r, w, err := os.Pipe()
	f.must(err)
	return r, w
}

// sh runs a command line to its end.
func (f *fixture) sh(p Policy, line string) (output string, code int) {
	f.Helper()
	r, w := f.pipe()
	defer r.Close()
	process, err := f.Start(Spec{Path: "/bin/sh", Args: []string{"sh", "-c", line}, Env: f.env(), Files: []*os.File{nil, w, w}}, p)
	w.Close()
	f.must(err)
	out, _ := io.ReadAll(r)
	return string(out), process.Wait().Code
}

type probe struct {
	*fixture
	process *Process
	in      io.Writer
	out     *bufio.Reader
}

func (f *fixture) probe(p Policy) *probe { return f.probeWith(p, 0) }

func (f *fixture) probeWith(p Policy, memory int64) *probe { return f.probeAs(p, Spec{Memory: memory}) }

func (f *fixture) probeAs(p Policy, spec Spec) *probe {
	f.Helper()
	self, err := os.Executable()
	f.must(err)
	inR, inW := f.pipe()
	outR, outW := f.pipe()
	spec.Path, spec.Args, spec.Env, spec.Files = self, []string{"probe"}, f.env(), []*os.File{inR, outW, outW}
	process, err := f.Start(spec, p)
	inR.Close()
	outW.Close()
	f.must(err)
	f.Cleanup(func() {
		process.Kill()
		inW.Close()
		outR.Close()
	})
	return &probe{f, process, inW, bufio.NewReader(outR)}
}

func (p *probe) ask(line string) (text string, ok bool) {
	p.Helper()
	fmt.Fprintln(p.in, line)
	answer, _ := p.out.ReadString('\n')
	word, quoted, _ := strings.Cut(strings.TrimSpace(answer), " ")
	text, err := strconv.Unquote(quoted)
	if err != nil {
		p.Fatalf("%s: the probe answered %q", line, answer)
	}
	return text, word == "ok"
}

func (p *probe) can(lines ...string) (last string) {
	p.Helper()
	for _, line := range lines {
		var ok bool
		if last, ok = p.ask(line); !ok {
			p.Errorf("%s: %s", line, last)
		}
	}
	return last
}

func (p *probe) cannot(lines ...string) {
	p.Helper()
	for _, line := range lines {
		if text, ok := p.ask(line); ok {
			p.Errorf("%s: allowed, with %q", line, text)
		}
	}
}

// TestAsOrdinaryUser runs the other tests again without root's rights.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests have run as an ordinary user")
	}
	const nobody = 65534
	dir := t.TempDir()
	if os.Chmod(filepath.Dir(dir), 0o755) != nil || os.Chown(dir, nobody, nobody) != nil {
		t.Skip("there is no other user here")
	}
	binary, err := os.ReadFile("/proc/self/exe")
	if err == nil {
		err = os.WriteFile(dir+"/test", binary, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(dir+"/test", "-test.v")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	if err != nil {
		lines := slices.DeleteFunc(strings.Split(string(out), "\n"), func(line string) bool {
			return strings.Contains(line, "=== RUN") || strings.Contains(line, "--- PASS")
		})
		t.Fatalf("%v\n%s", err, strings.Join(lines, "\n"))
	}
	t.Logf("%d passed, %d skipped", strings.Count(string(out), "--- PASS"), strings.Count(string(out), "--- SKIP"))
}
