package forge_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
)

func withTimeout(source, limit string) string {
	return strings.Replace(source, "\npackage ", "\n//mentask:timeout "+limit+"\npackage ", 1)
}

func TestAPluginStatesItsOwnTimeLimit(t *testing.T) {
	a := newAgent(t, func(o *forge.Options) { o.Timeout = time.Millisecond })
	slow := source("slow", "", "time", "time.Sleep(50 * time.Millisecond)\nreturn 1, nil")
	a.stops(a.run("", slow, ""), "limit", "time limit of 1ms", "//mentask:timeout")
	a.ok(a.forge("slow", withTimeout(slow, "10m"), `[{"want": 1}]`))
	if got := a.List()[0].Timeout; got != "10m0s" {
		t.Errorf("the listing has %q", got)
	}
	a.stops(a.Run(context.Background(), "slow", forge.RunOptions{Timeout: 2 * time.Millisecond}), "limit", "time limit of 2ms")
	for _, bad := range []string{"", "10", "-1s", "0s", "25h", "1m 2m", "soon"} {
		a.stops(a.run("", withTimeout(slow, bad), ""), "check", "such as 90s or 10m")
	}
}

func TestOutputSoFarSurvivesTheTimeLimit(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		a.needsKernel()
		runner := strings.Replace(shell("x", "exec"), "out, err :=", "println(\"started\")\nout, err :=", 1)
		a.write("try/tool.go", withTimeout(runner, "3s"))
		opts, streamed := runOptions(engine, `{"s": "echo 3 passed; sleep 600"}`), ""
		opts.Emit = func(e event.Event) {
			if e.Type == event.Progress {
				streamed += e.Text
			}
		}
		o := a.Run(context.Background(), "try", opts)
		if a.stops(o, "limit", "time limit of 3s"); string(o.Result) != `"3 passed\n"` || o.Output != "started\n" || streamed != o.Output {
			a.Errorf("returned %s, printed %q, streamed %q", o.Result, o.Output, streamed)
		}
	})
}

func TestTheTempFolderCountsAsMemory(t *testing.T) {
	if underRaceDetector() {
		t.Skip("the race detector needs more memory than the limit")
	}
	a := newAgent(t, func(o *forge.Options) { o.MemoryBytes = 300 << 20 }).needsKernel()
	a.stops(a.run("", shell("x", "exec"), `{"s": "head -c 900M /dev/zero >$TMPDIR/big; true"}`), "limit", "temp folder", "300 MB")
	a.returns(a.run("", shell("x", "exec"), `{"s": "head -c 20M /dev/zero >$TMPDIR/small; ls $TMPDIR"}`), `"small\n"`)
}

func TestAWaitForTheCompilerIsAnnounced(t *testing.T) {
	a := newAgent(t).withToolchain()
	a.returns(a.run("native", times("x", 2), `{"n": 2}`), "4")
	a.awaitNotice("compiling x")
	a.returns(a.run("native", times("x", 2), `{"n": 2}`), "4")
	if len(a.noticed) > 0 {
		t.Errorf("with the build at hand: %s", <-a.noticed)
	}
}
