package lsp

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// graphIn returns a func that calls code_graph in a workspace, and that workspace.
func graphIn(t *testing.T, files map[string]string, trusted bool) (ask func(action, symbol, path string) string, dir string) {
	dirs := workspace(t, files)
	c := New(Options{
		Dirs: dirs, Warn: func(text string) { t.Error(text) }, Scrub: func(text string) string { return text },
		Secret:  func(path string) bool { return strings.Contains(filepath.Base(path), "private") },
		Servers: func() ([]config.LanguageServer, bool) { return nil, trusted },
		Start:   startIn(dirs.Workspace),
	})
	t.Cleanup(c.Close)
	r := tools.NewRegistry(tools.Options{Gate: func(context.Context, trust.Request) (trust.Grant, error) { return trust.Grant{}, nil }})
	r.Set("graph", []tools.Tool{c.Tool()}, nil)
	return func(name, symbol, path string) string {
		args, _ := json.Marshal(graphInput{action(name), path, symbol})
		return r.Call(t.Context(), tools.Call{Name: "code_graph", Arguments: args}).Content
	}, dirs.Workspace
}

func startIn(dir string) func(string, []string) (io.ReadWriteCloser, error) {
	return func(path string, args []string) (io.ReadWriteCloser, error) {
		cmd := exec.Command(path, args[1:]...)
		cmd.Dir = dir
		p, stdin, stdout, err := proc.StartPiped(cmd)
		return Pipe(p, stdin, stdout), err
	}
}

func wantLines(t *testing.T, got string, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

const kilnGo = "package a\n\ntype Kiln[T any] struct {\n\theat int\n}\n\nfunc (k *Kiln[T]) Fire() {\n\tvar local int\n\tk.heat = local\n}\n\nfunc Fire() {}\n"

func TestGraphWithoutAServer(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	files := map[string]string{"a.go": "\uFEFF" + strings.ReplaceAll(kilnGo, "\n", "\r\n"), "private.go": kilnGo, "bad.go": "func (", "b.py": "def glaze(): pass\n", "c.rs": "fn main() {}"}
	ask, _ := graphIn(t, files, true)
	wantLines(t, ask("outline", "", "a.go"), "3-5|type Kiln[T any] struct", "4-4|  heat int", "7-10|func (k *Kiln[T]) Fire()", "12-12|func Fire() {}")
	wantLines(t, ask("outline", "", "bad.go"), "It declares nothing.")
	wantLines(t, ask("definition", "(*Kiln).Fire", ""), "a.go:7:func (k *Kiln[T]) Fire()")
	untrusted, _ := graphIn(t, files, false)
	for want, got := range map[string]string{
		"go install golang.org/x/tools/gopls": ask("callers", "Fire", ""), "npm install -g pyright": ask("definition", "glaze", ""),
		"no language server for .rs": ask("references", "main", "c.rs"), "no declaration of Nothing": ask("definition", "Nothing", ""),
		"needs a symbol": ask("callers", "", ""), "does not exist": ask("outline", "", "x.go"), "mentask trust": untrusted("callers", "Fire", ""),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

// In each project a method and a function share a name, and a comment holds it too.
func TestGraphWithRealServers(t *testing.T) {
	for _, c := range []struct {
		program, ext, declares, uses, later string
		outline, method, call, laterCall    string
		others                              map[string]string
	}{
		{
			"gopls", ".go", kilnGo, "package a\n\n// Fire\nfunc bake(k *Kiln[int]) {\n\t_ = \"😀\"; k.Fire()\n\tFire()\n}\n", "package a\n\nfunc again(k *Kiln[int]) { k.Fire() }\n",
			"7-10|func (k *Kiln[T]) Fire()", "a.go:7:func (k *Kiln[T]) Fire()", "b.go:5:_ = \"😀\"; k.Fire()", "c.go:3:",
			map[string]string{"go.mod": "module a\n\ngo 1.26\n"},
		},
		{
			"pyright-langserver", ".py", "class Kiln:\n    def Fire(self):\n        local = 1\n\ndef Fire():\n    pass\n",
			"from a import Kiln, Fire\n# Fire\ndef bake(k: Kiln):\n    k.Fire()\n    Fire()\n", "from a import Kiln\ndef again(k: Kiln): k.Fire()\n",
			"2-3|  def Fire(self):", "a.py:2:def Fire(self):", "b.py:4:k.Fire()", "c.py:2:", map[string]string{},
		},
		{
			"typescript-language-server", ".ts", "export class Kiln {\n  /* 😀 */ Fire() {\n    const local = 1;\n  }\n}\nexport function Fire() {}\n",
			"import { Kiln, Fire } from './a';\n// Fire\nexport function bake(k: Kiln) {\n  k.Fire();\n  Fire();\n}\n", "import { Kiln } from './a';\nexport function again(k: Kiln) { k.Fire(); }\n",
			"2-4|  /* 😀 */ Fire()", "a.ts:2:/* 😀 */ Fire()", "b.ts:4:k.Fire();", "c.ts:2:", map[string]string{},
		},
	} {
		t.Run(c.program, func(t *testing.T) {
			if _, err := exec.LookPath(c.program); err != nil {
				t.Skip(c.program, "is not installed")
			}
			c.others["a"+c.ext], c.others["b"+c.ext] = c.declares, c.uses
			ask, dir := graphIn(t, c.others, true)
			wantLines(t, ask("callers", "Kiln.Fire", ""), c.method, "  "+c.call+" [in bake]")
			wantLines(t, ask("references", "Kiln.Fire", ""), c.method, "  "+c.call)
			wantLines(t, ask("definition", "k.Fire", "b"+c.ext), c.method)
			if got := ask("outline", "", "a"+c.ext); !strings.Contains(got, c.outline) || strings.Contains(got, "local") {
				t.Errorf("the outline is\n%s", got)
			}
			for _, name := range []string{"c" + c.ext, "private" + c.ext} { // as a command would, behind the server's back
				if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.Replace(c.later, "again", name[:1], 1)), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got := ask("references", "Kiln.Fire", ""); !strings.Contains(got, c.laterCall) || strings.Contains(got, "private") {
				t.Errorf("after new files:\n%s", got)
			}
		})
	}
}
