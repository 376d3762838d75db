package forge_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// shell runs its input as a command line, and returns the output.
func shell(name, allow string) string {
	return source(name, allow, "os/exec", `out, err := exec.Command("/bin/sh", "-c", in.S).CombinedOutput()`+"\nreturn string(out), err")
}

// verdicts runs examples by path, and returns the message of each, which is empty if it passed.
func (a *agent) verdicts(engine, source, examples string) (messages []string) {
	a.write("try/tool.go", source)
	a.write("try/examples.json", examples)
	for _, o := range a.Test(context.Background(), "try", forge.RunOptions{Engine: engine}) {
		messages = append(messages, o.Message)
	}
	return messages
}

func (a *agent) judges(got []string, want ...string) {
	a.Helper()
	if len(got) != len(want) {
		a.Fatalf("got %q, want %q", got, want)
	}
	for i := range want {
		if !strings.Contains(got[i], want[i]) || (want[i] == "") != (got[i] == "") {
			a.Errorf("example %d: got %q, want %q", i+1, got[i], want[i])
		}
	}
}

func (a *agent) holds(path, want string) {
	a.Helper()
	if got, err := os.ReadFile(filepath.Join(a.dirs.Workspace, path)); err != nil || string(got) != want {
		a.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestWantFilesAndExecutableFixtures(t *testing.T) {
	a := newAgent(t).needsKernel()
	a.judges(a.verdicts("yaegi", shell("x", "write exec"), `[
		{"input": {"s": "bin/move"}, "files": {"bin/move": "#!/bin/sh\nmv a b", "a": "text"}, "want_files": {"a": null, "b": "text"}},
		{"input": {"s": "echo 2 >>a"}, "files": {"a": "1\n"}, "want_files": {"a": "1\n3\n"}},
		{"files": {"a": ""}, "want_files": {"a": null}},
		{"want_files": {"a": ""}},
		{"input": {"s": "mkfifo a"}, "want_files": {"a": ""}},
		{"input": {"s": "./a"}, "files": {"a": "true"}}]`),
		"", `a differs from line 2 on: it holds "2\n", want "3\n"`, "a is still there", "there is no file a", "no small regular file", "exit status 126")
}

func TestWorkspaceExamplesChangeNothing(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		a.needsKernel()
		for _, name := range []string{"src/a.txt", "src/b.txt", "node_modules/dep", ".env"} {
			a.write(name, "real")
		}
		a.judges(a.verdicts(engine, shell("x", "write exec"), `[
			{"workspace": true, "input": {"s": "cat node_modules/dep src/b.txt; echo ! >>src/a.txt; rm -r node_modules; touch new"},
			 "files": {"src/b.txt": "laid"}, "want": "reallaid", "want_files": {"src/a.txt": "real!\n", "node_modules/dep": null, "new": ""}},
			{"workspace": true, "input": {"s": "cat src/*"}, "want": "realreal", "want_files": {"new": null}},
			{"input": {"s": "ls"}, "want": ""},
			{"workspace": true, "input": {"s": "cat .env"}},
			{"workspace": true, "input": {"s": "ln -s .env link"}, "want_files": {"link": "guess"}}]`),
			"", "", "", "exit status 1", "no small regular file")
		a.holds("src/a.txt", "real")
		a.holds("src/b.txt", "real")
		a.holds("node_modules/dep", "real")
		if a.exists("new") {
			a.Error("an example wrote to the workspace")
		}
	})
}

// withTouch adds a tool that creates the file s.
func (a *agent) withTouch() *agent {
	type input struct {
		S string `json:"s"`
	}
	a.registry.Set("test", []tools.Tool{tools.New("touch", "",
		func(_ context.Context, _ *tools.Call, in input) (trust.Access, error) {
			return trust.Access{Writes: []string{in.S}}, nil
		},
		func(_ context.Context, _ *tools.Call, in input) (tools.Result, error) {
			return tools.Result{}, os.WriteFile(filepath.Join(a.dirs.Workspace, in.S), []byte("touched\n"), 0o644)
		})}, nil)
	return a
}

var toucher = source("toucher", "tools", "mentask/host", `return host.Call(ctx, "touch", in)`)

func TestAWorkspaceExamplesInnerCallsOnlyRead(t *testing.T) {
	a := newAgent(t).withTouch()
	const examples = `[{"workspace": true, "input": {"s": "a"}}]`
	a.fails(a.forge("toucher", toucher, examples), "may only read")
	a.judges(a.verdicts("", toucher, examples), "may only read")
	if a.exists("a") {
		t.Error("an example wrote to the workspace")
	}
}

func TestForgingSaysWhenNoExampleChecksAResult(t *testing.T) {
	a := newAgent(t)
	a.write("a.txt", "real")
	cat := source("cat", "read", "os", "data, err := os.ReadFile(in.S)\nreturn string(data), err")
	a.ok(a.forge("cat", cat, `[{"workspace": true, "input": {"s": "a.txt"}}, {"want_error": "no such file"}]`), "No example checks a result")
	res := a.forge("cat", cat, `[{"workspace": true, "input": {"s": "a.txt"}, "want": "real"}]`)
	if a.ok(res); strings.Contains(res.Content, "No example") {
		t.Error(res.Content)
	}
}
