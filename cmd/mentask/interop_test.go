package main

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestInterop runs testdata/interop/*.txtar, which drive software that others
// wrote. They are like the scripts of [TestScripts], with one more command:
//
//	listening ADDRESS   waits until a server in the background takes connections
func TestInterop(t *testing.T) {
	installed := os.Getenv("MENTASK_INTEROP")
	if installed == "" {
		t.Skip("needs Node and Python packages and a network namespace; run .ci/interop")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			t.Fatalf("the test servers would be open on %s; run .ci/interop, which isolates them", i.Name)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "interop"),
		Setup: func(env *testscript.Env) error {
			bin := filepath.Join(installed, "node_modules", ".bin") + ":" + filepath.Join(installed, "python", "bin")
			env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
			if err := os.Symlink(filepath.Join(installed, "node_modules"), filepath.Join(env.WorkDir, "node_modules")); err != nil {
				return err
			}
			return setup(env)
		},
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"model": model, "exits": exits, "listening": listening},
	})
}

func listening(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		conn, err := net.Dial("tcp", args[0])
		if err == nil {
			conn.Close()
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("%v", err)
		}
	}
}
