package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

func TestRewindFindsTheFilesOfEachTurn(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server, dirs, ctx := modeltest.Start(), paths.Under(paths.Real("/", t.TempDir())), t.Context()
	defer server.Close()
	must(os.MkdirAll(dirs.Workspace, 0o777))
	open := func(resume bool) *Session {
		a, err := Open(Options{Dirs: dirs, Environ: []string{}, Session: SessionOptions{Continue: resume}, Flags: config.Flags{Model: "compat:test", BaseURL: server.URL, Mode: "auto"}})
		must(err)
		must(a.Connect(ctx))
		return a
	}
	a := open(false)
	defer func() { a.Close() }()
	// Every prompt is the same, so nothing but its place tells one turn from another.
	turn := func(script string) {
		replies, err := modeltest.Parse(script+"\nsay Done.", "")
		must(err)
		server.Add(replies...)
		_, err = a.Run(ctx, llm.Message{Text: "go on"})
		must(err)
	}
	create := func(name string) { turn(fmt.Sprintf(`call write_file {"path":%q,"content":"x\n"}`, name)) }

	create("first")
	create("second")
	turn("")
	create("dropped")
	_, err := a.Rewind(ctx, 1) // the conversation only
	must(err)
	must(a.Close())
	a = open(true)
	create("third")
	if diff, err := a.Diff(); err != nil || strings.Count(diff, "+x") != 4 {
		t.Errorf("diff: %v\n%s", err, diff)
	}

	plan, err := a.RewindFiles(ctx, 3)
	must(err)
	_, err = a.Apply(plan, snapshot.KeepMine)
	must(err)
	if left, _ := filepath.Glob(dirs.Workspace + "/*"); len(left) != 1 || filepath.Base(left[0]) != "first" {
		t.Errorf("left: %q", left)
	}
	if _, err := a.RewindFiles(ctx, 5); err == nil {
		t.Error("rewound past the first turn")
	}
	turn(`expect ran undo.*second \(removed\)`)
	turn(`reject ran undo`)
	must(server.Err())
}

func TestACallOutsideATurnIsATurnOfItsOwn(t *testing.T) {
	dirs := paths.Under(paths.Real("/", t.TempDir()))
	if err := os.MkdirAll(dirs.Workspace, 0o777); err != nil {
		t.Fatal(err)
	}
	a, err := Open(Options{Dirs: dirs, Environ: []string{}, Flags: config.Flags{Mode: "auto"}})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	for _, name := range []string{"first", "second"} {
		call := tools.Call{Name: "write_file", Arguments: fmt.Appendf(nil, `{"path":%q,"content":"x"}`, name)}
		if res := a.Registry().Call(t.Context(), call); res.IsError {
			t.Fatal(res.Content)
		}
	}
	plan, err := a.Undo()
	if err != nil || len(plan.Changes) != 1 || plan.Changes[0].Path != "second" || plan.Turns[0].Prompt != "write_file" {
		t.Errorf("undo plans %+v, %v", plan, err)
	}
}
