package shelltool

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/trust"
)

func TestEndingsAreToldApart(t *testing.T) {
	everywhere(t, func(f *fixture) {
		if res := f.run("echo out; echo err >&2; pwd").ok(); res.Content != "out\nerr\n"+f.Workspace+"\n" {
			f.Errorf("content = %q", res.Content)
		}
		f.run("true").ok("[exit code 0, no output]")
		f.run("printf partial; exit 4").failed("partial\n[exit code 4]")
		f.run("echo partial; kill -9 $$").failed("partial\n[killed by signal 9 (killed)]")
		f.run("sh -c 'kill -TERM $$'; exit").failed("exit code 143, which usually means signal 15")
		f.run("-x").failed("-x: command not found")
	})
}

func TestTimeoutKeepsOutputAndLeavesNoOrphans(t *testing.T) {
	everywhere(t, func(f *fixture) {
		awaitDeath := f.lifeline("life")
		// On a loaded machine a short timeout may pass before the shell has started.
		for timeout := 0.2; ; timeout *= 4 {
			res := f.call("run_shell_command", args{"command": "exec 3>life; sleep 611 & echo partial; sleep 612", "timeout": timeout})
			if res.failed("timed out after", "background"); strings.Contains(res.Content, "partial") {
				break
			} else if timeout > 30 {
				f.Fatal("the partial output is lost")
			}
		}
		awaitDeath()
	})
}

func TestCancelLeavesNoOrphans(t *testing.T) {
	everywhere(t, func(f *fixture) {
		awaitDeath := f.lifeline("life")
		var cancel func()
		f.ctx, cancel = context.WithCancel(f.ctx)
		f.onOutput = func(string) { cancel() }
		daemon := "setsid"
		if runtime.GOOS != "linux" {
			daemon = ""
		}
		f.run("exec 3>life; sleep 611 & " + daemon + " sh -c 'echo partial; sleep 613' & sleep 612").failed("partial\n[interrupted").lacks("timed out")
		awaitDeath()
	})
}

func TestSurvivorBecomesAJob(t *testing.T) {
	everywhere(t, func(f *fixture) {
		awaitDeath := f.lifeline("life")
		f.run("exec 3>life; (while :; do echo tick; sleep 0.02; done) & echo ready").ok("ready", "running, as job 1")
		f.run("exec 3>life; sleep 611 >/dev/null 2>&1 &").ok("as job 2")
		for !strings.Contains(f.call("job", args{"action": "wait", "id": 1, "timeout": 0.05}).ok("still running").Content, "tick") && !f.Failed() {
			continue
		}
		f.job("list", 0).ok("job 1, running", "job 2, running", "sleep 611")
		f.job("stop", 1).ok("job 1 was stopped")
		f.job("read", 1).failed("there is no job 1", "job 2")
		f.must(f.shell.Close())
		awaitDeath()
	})
}

func TestJobs(t *testing.T) {
	everywhere(t, func(f *fixture) {
		f.start("echo first; until [ -e go ]; do sleep 0.01; done; echo last; exit 3").ok("running as job 1")
		f.job("read", 1).ok("still running")

		f.session = "other"
		f.job("stop", 1).failed("there is no job 1", "(no jobs)")
		f.start("sleep 611").ok("job 2")
		f.shell.End("other")
		f.job("list", 0).ok("(no jobs)")
		f.session = ""

		f.write("go", "")
		f.job("wait", 0).failed("last\n[exit code 3]", "job 1 has ended").lacks("running")
		f.job("list", 0).ok("(no jobs)")
		f.job("kill", 1).failed("list, read, wait or stop")

		f.call("run_shell_command", args{"command": "sleep 611", "background": true, "timeout": 0.01}).ok("job 3, for at most")
		f.job("wait", 3).failed("job 3 timed out")
	})
}

func TestInterruptedWaitLeavesTheJob(t *testing.T) {
	f := newFixture(t, outside)
	f.start("while :; do echo tick; sleep 0.02; done").ok()
	var cancel func()
	f.ctx, cancel = context.WithCancel(f.ctx)
	f.onOutput = func(string) { cancel() }
	f.job("wait", 1).failed("interrupted; job 1 is still running")
}

func TestJobLimit(t *testing.T) {
	f := newFixture(t, outside)
	for range limits.Jobs {
		c, err := f.shell.start("", "sleep 611", launch{script: []string{"sleep 611"}, env: f.shell.env(), grant: outside})
		f.must(err)
		f.shell.jobs.add(c)
	}
	f.start("sleep 611").failed("stop one")
	f.run("sleep 611 &").ok("which were stopped")
	f.shell.jobs.all[0].stop()
	f.start("sleep 611").ok("running as job")
}

func TestNothingWaitsForAPerson(t *testing.T) {
	f := newFixture(t, outside, "EDITOR=sleep 611;", "VISUAL=sleep 611;", "GIT_EDITOR=sleep 611;", "PAGER=less", "GIT_PAGER=less")
	f.needs("git")
	f.setUp("git init -q; git commit -q --allow-empty -m one; touch a; git add a; git config core.editor 'sleep 611;'")
	f.run("git commit").failed("there is no editor here", "git commit -m")
	f.run("git -p log; echo $PAGER $GIT_PAGER").ok("one", "cat cat")
	f.run("read -r answer </dev/tty").failed("there is no terminal")
	f.run("wc -c").ok("0")
	f.run("printf 'protocol=https\nhost=example.invalid\n' | git credential fill").failed("there is no terminal")
}

func TestKeysStayOut(t *testing.T) {
	everywhere(t, func(f *fixture) {
		f.run("env | rev").ok("=EMOH").lacks("7144-retto-ekaf")
		f.run("echo fake-otter-$((4000+417))").ok().lacks(key)
	}, "OPENAI_API_KEY="+key)
}

func TestAccessStatesTheCommand(t *testing.T) {
	f := newFixture(t, outside)
	f.call("run_shell_command", args{"command": "true", "unsandboxed": true}).ok()
	if want := (trust.Access{Command: "true", Unsandboxed: true}); fmt.Sprint(f.asked) != fmt.Sprint(want) {
		t.Errorf("access = %+v", f.asked)
	}
}

func TestBadInput(t *testing.T) {
	f := newFixture(t, outside)
	f.run(" \n").failed("empty")
	f.run("echo \x00").failed("NUL")
	f.run(": " + strings.Repeat("x", limits.CommandBytes)).failed("write_file")
	f.run(": " + strings.Repeat("x", limits.CommandBytes-2)).ok()
	f.call("run_shell_command", args{"command": "true", "timeout": -1}).failed("negative")
	f.call("run_shell_command", args{"command": "true", "timeout": 1e300}).ok()
	f.must(os.Remove(f.Workspace))
	f.run("true").failed("did not start")
}

func TestShellIsNeverFromTheWorkspace(t *testing.T) {
	f := newFixture(t, outside)
	f.write("bin/bash", "")
	if got := findShell([]string{"PATH=" + f.Workspace + "/bin:bin:/usr/bin"}, f.Workspace); strings.HasPrefix(got, f.Workspace) {
		t.Errorf("shell = %s", got)
	}
}

func descriptors() int {
	entries, _ := os.ReadDir("/dev/fd")
	return len(entries)
}

// leaks runs n commands, and waits for goroutines and descriptors to be as before.
func (f *fixture) leaks(n int) {
	f.run("true").ok()
	goroutines, files := runtime.NumGoroutine(), descriptors()
	for range n {
		f.run("/bin/echo ok").ok("ok")
	}
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > goroutines || descriptors() > files; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("goroutines %d → %d, descriptors %d → %d", goroutines, runtime.NumGoroutine(), files, descriptors())
		}
	}
}

func TestNothingLeaks(t *testing.T) { everywhere(t, func(f *fixture) { f.leaks(100) }) }

// BenchmarkStep goes through the registry, as a model's call does. It also
// fails on a leak, so run it with -benchtime 2000x to check for those.
func BenchmarkStep(b *testing.B) {
	for _, c := range []struct {
		name  string
		grant trust.Grant
	}{{"unsandboxed", outside}, {"read-only", readOnly}, {"workspace", inside}} {
		b.Run(c.name, func(b *testing.B) {
			f := newFixture(b, c.grant)
			f.write(".git/config", "")
			f.write(".env", "")
			f.write("../home/.ssh/id", "")
			f.run("true").ok()
			b.ResetTimer()
			f.leaks(b.N)
		})
	}
}
