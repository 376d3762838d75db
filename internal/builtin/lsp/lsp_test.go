package lsp

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

func workspace(t *testing.T, files map[string]string) paths.Dirs {
	dirs := paths.Dirs{Workspace: paths.Real("/", t.TempDir())}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dirs.Workspace, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dirs
}

// fake reports each line that starts with "bad", once gate lets it.
func fake(gate <-chan struct{}) io.ReadWriteCloser {
	ours, theirs := net.Pipe()
	c := &conn{in: bufio.NewReader(theirs), out: theirs}
	go func() {
		for m, err := c.read(); err == nil; m, err = c.read() {
			var p struct {
				TextDocument   struct{ URI, Text string }
				ContentChanges []struct{ Text string }
			}
			_ = json.Unmarshal(m.Params, &p)
			switch text := p.TextDocument.Text; m.Method {
			case "initialize":
				<-gate
				c.write(message{ID: m.ID, Result: encode(object{})})
			case "textDocument/didChange":
				text = p.ContentChanges[0].Text
				fallthrough
			case "textDocument/didOpen":
				found := []object{}
				for i, line := range strings.Split(text, "\n") {
					if strings.HasPrefix(line, "bad") {
						found = append(found, object{"message": line, "severity": 1, "range": object{"start": object{"line": i}}})
					}
				}
				c.notify("textDocument/publishDiagnostics", object{"uri": p.TextDocument.URI, "diagnostics": found})
			}
		}
	}()
	return ours
}

func TestASlowServerReportsLaterAndOnlyWhatIsNew(t *testing.T) {
	dirs, gate, trusted, starts := workspace(t, map[string]string{"a b.x": "bad new\nbad old\n"}), make(chan struct{}), false, 0
	c := New(Options{
		Dirs: dirs, Wait: time.Millisecond, Warn: func(text string) { t.Error(text) },
		Servers: func() ([]config.LanguageServer, bool) {
			return []config.LanguageServer{{Name: "fake", Command: []string{"sh"}, Extensions: []string{".x"}}}, trusted
		},
		Start: func(string, []string) (io.ReadWriteCloser, error) { starts++; return fake(gate), nil },
	})
	defer c.Close()
	edit := func() string {
		return c.AfterEdit(t.Context(), "a", filepath.Join(dirs.Workspace, "a b.x"), []byte("bad old\n"))
	}
	if edit(); starts != 0 {
		t.Fatal("a server started in an untrusted folder")
	}
	trusted = true
	if got := edit(); got != "" {
		t.Fatalf("got %q from a server that has not answered", got)
	}
	close(gate)
	c.checks.Wait()
	if got := c.News("b"); got != "" {
		t.Errorf("another conversation heard %q", got)
	}
	if got := c.News("a"); got != "New errors from fake:\na b.x:1:1: bad new" || c.News("a") != "" {
		t.Errorf("got %q", got)
	}
}

func TestRealServers(t *testing.T) {
	for _, c := range []struct {
		program, file, before, after, want string
		others                             map[string]string
	}{
		{"gopls", "a.go", "package a\n\nvar _ = old\n", "package a\n\nvar _ = fresh\nvar _ = old\n", "a.go:3:9: undefined: fresh", map[string]string{"go.mod": "module a\n\ngo 1.26\n"}},
		{"ruff", "a.py", "print(old)\n", "print(fresh)\nprint(old)\n", "a.py:1:7: Undefined name `fresh`", map[string]string{}},
		{"typescript-language-server", "a.ts", "old;\n", "fresh;\nold;\n", "a.ts:1:1: Cannot find name 'fresh'", map[string]string{}},
	} {
		t.Run(c.program, func(t *testing.T) {
			if _, err := exec.LookPath(c.program); err != nil {
				t.Skip(c.program, "is not installed")
			}
			c.others[c.file] = c.after
			dirs := workspace(t, c.others)
			checker := New(Options{
				Dirs: dirs, Wait: time.Minute, Warn: func(text string) { t.Error(text) },
				Servers: func() ([]config.LanguageServer, bool) { return nil, true },
				Start:   startIn(dirs.Workspace),
			})
			defer checker.Close()
			got := checker.AfterEdit(t.Context(), "a", filepath.Join(dirs.Workspace, c.file), []byte(c.before))
			if !strings.Contains(got, c.want) || strings.Contains(got, "old") {
				t.Errorf("got %q, want %q alone", got, c.want)
			}
		})
	}
}
