package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/provider/modeltest"
)

func TestMain(m *testing.M) {
	forge.WorkerMain()
	testscript.Main(m, map[string]func(){"mentask": main})
}

// TestScripts runs testdata/script/*.txtar against the real binary.
//
// Each script starts in $WORK, with $HOME at $WORK/home and a scripted model
// configured. Most put their workspace in $WORK/ws and go there first.
//
//	model FILE        adds the replies in FILE, in the language of modeltest.Parse
//	exits CODE ARG…   runs a program and checks its exit code
//
// A script fails if the model rejected a request or has replies left.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		Setup:               setup,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Condition:           condition,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"model": model, "exits": exits},
	})
}

type serverKey struct{}

func setup(env *testscript.Env) error {
	server := modeltest.Start()
	env.Values[serverKey{}] = server
	env.Defer(func() {
		server.Close()
		if err := server.Err(); err != nil {
			env.T().Fatal("the model: ", err)
		}
	})
	home := filepath.Join(env.WorkDir, "home")
	env.Setenv("HOME", home)
	env.Setenv("MENTASK_MODEL", "compat:test")
	env.Setenv("MENTASK_BASE_URL", server.URL)
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		env.Setenv("GIT_"+who+"_NAME", "test")
		env.Setenv("GIT_"+who+"_EMAIL", "test@example.com")
	}
	return errors.Join(os.MkdirAll(home, 0o777), os.MkdirAll(filepath.Join(env.WorkDir, "ws"), 0o777))
}

func model(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: model FILE")
	}
	replies, err := modeltest.Parse(ts.ReadFile(args[0]), ts.Getenv("WORK"))
	ts.Check(err)
	ts.Value(serverKey{}).(*modeltest.Server).Add(replies...)
}

func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
