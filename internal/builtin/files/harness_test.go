package files

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

const fakeKey = "fake-otter-4417"

type args = map[string]any

// bench is a workspace with the tools behind a registry, as an agent has them.
type bench struct {
	testing.TB
	dirs     paths.Dirs
	files    *Files
	registry *tools.Registry
	session  string
	// asked is the last access that the gate saw, and gate may refuse it.
	asked trust.Access
	gate  func(trust.Access) error
}

func newBench(t testing.TB, files map[string]string) *bench {
	b := &bench{TB: t, dirs: paths.Under(paths.Real("/", t.TempDir())), session: "main"}
	b.must(os.MkdirAll(b.dirs.Workspace, 0o755))
	for name, content := range files {
		b.put(name, content)
	}
	b.connect()
	return b
}

func (b *bench) connect() {
	scrub := strings.NewReplacer(fakeKey, "[secret]", "fake-heron-9000", "[secret]").Replace
	b.files = New(Options{Dirs: b.dirs, Secret: b.dirs.Secrets("vault/**").Match, Scrub: scrub})
	b.registry = tools.NewRegistry(tools.Options{Scrub: scrub, Gate: func(_ context.Context, r trust.Request) (trust.Grant, error) {
		if b.asked = r.Access; b.gate != nil {
			return trust.Grant{}, b.gate(r.Access)
		}
		return trust.Grant{}, nil
	}})
	b.registry.Set("files", b.files.Tools(), nil)
}

func refuse(trust.Access) error { return errors.New("refused") }

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dirs.Workspace, name) }

func (b *bench) put(name, content string) {
	b.Helper()
	b.must(os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	b.must(os.WriteFile(b.path(name), []byte(content), 0o644))
}

func (b *bench) get(name string) string {
	b.Helper()
	data, err := os.ReadFile(b.path(name))
	b.must(err)
	return string(data)
}

func (b *bench) holds(name, want string) {
	b.Helper()
	if got := b.get(name); got != want {
		b.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func (b *bench) call(tool string, in args) tools.Result {
	data, err := json.Marshal(in)
	b.must(err)
	return b.registry.Call(b.Context(), tools.Call{Name: tool, Arguments: data, Session: b.session})
}

// ok and fails check the outcome of a call, and that its text has each part.
func (b *bench) ok(tool string, in args, parts ...string) string {
	b.Helper()
	return b.expect(false, b.call(tool, in), parts)
}

func (b *bench) fails(tool string, in args, parts ...string) string {
	b.Helper()
	return b.expect(true, b.call(tool, in), parts)
}

func (b *bench) expect(isError bool, res tools.Result, parts []string) string {
	b.Helper()
	if res.IsError != isError || slices.ContainsFunc(parts, func(p string) bool { return !strings.Contains(res.Content, p) }) {
		b.Errorf("want error=%t with %q; got error=%t:\n%.2000s", isError, parts, res.IsError, res.Content)
	}
	return res.Content
}

func (b *bench) gives(tool string, in args, lines ...string) {
	b.Helper()
	if got, want := b.ok(tool, in), strings.Join(lines, "\n"); got != want {
		b.Errorf("%s %v gave\n%s\nwant\n%s", tool, in, got, want)
	}
}

func edit(path, old, replaced string) args {
	return args{"path": path, "old_string": old, "new_string": replaced}
}

func write(path, content string) args { return args{"path": path, "content": content} }

func at(path string) args { return args{"path": path} }

// wide spells ASCII and Latin-1 text in UTF-16LE.
func wide(text string) string {
	var out []byte
	for _, r := range text {
		out = append(out, byte(r), byte(r>>8))
	}
	return string(out)
}
