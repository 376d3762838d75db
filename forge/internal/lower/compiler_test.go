package lower_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/interpret"
	"github.com/mentask-go/mentask/forge/internal/lower"
)

// interpreted lowers and runs a plugin.
func interpreted(t testing.TB, src, input string) (json.RawMessage, error) {
	t.Helper()
	unit, err := lower.Lower("tool.go", []byte(src))
	if err != nil {
		return nil, err
	}
	program, err := interpret.Load(unit, interpret.Options{})
	if err != nil {
		return nil, err
	}
	return program.Call(t.Context(), "Run", json.RawMessage(input))
}

// compiled builds plugins, by package name, into one binary and runs it. Each
// has a Run that takes struct{} and returns lines.
func compiled(t *testing.T, plugins map[string]string) map[string][]string {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the Go toolchain to compare with")
	}
	files := map[string]string{}
	var imports, calls strings.Builder
	for name, src := range plugins {
		files[name+"/tool.go"] = src
		fmt.Fprintf(&imports, "import %q\n", "compare/"+name)
		fmt.Fprintf(&calls, "all[%[1]q], _ = %[1]s.Run(context.Background(), struct{}{})\n", name)
	}
	files["go.mod"] = "module compare\ngo 1.26\n"
	files["main.go"] = fmt.Sprintf(`package main
		import ("context"; "encoding/json"; "os")
		%s
		func main() { all := map[string][]string{}; %s json.NewEncoder(os.Stdout).Encode(all) }`, &imports, &calls)
	cmd := exec.CommandContext(t.Context(), "go", "run", ".")
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr, cmd.Env = writeFiles(t, files), &stderr, append(os.Environ(), "GOWORK=off")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go run: %v\n%s", err, &stderr)
	}
	var all map[string][]string
	if err := json.Unmarshal(out, &all); err != nil {
		t.Fatal(err)
	}
	return all
}

// writeFiles returns a new folder that holds files.
func writeFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// agree checks that each plugin gives the same lines under both engines.
func agree(t *testing.T, plugins map[string]string) {
	t.Helper()
	for name, want := range compiled(t, plugins) {
		t.Run(name, func(t *testing.T) {
			out, err := interpreted(t, plugins[name], "{}")
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			if err := json.Unmarshal(out, &got); err != nil {
				t.Fatal(err)
			}
			if len(got) != len(want) || len(want) == 0 {
				t.Errorf("got %d lines, want %d", len(got), len(want))
			}
			for i, wrong := 0, 0; i < min(len(got), len(want)) && wrong < 8; i++ {
				if got[i] != strings.ReplaceAll(want[i], "compare/"+name, lower.PluginPath) {
					wrong++
					t.Errorf("line %d:\n got %s\nwant %s", i, got[i], want[i])
				}
			}
		})
	}
}
