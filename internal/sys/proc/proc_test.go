package proc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if os.Args[0] == "agent of a single child" {
		cmd := sh("echo ready; exec sleep 1000")
		cmd.Stdout = os.Stdout
		panic(fmt.Sprint(RunSingle(context.Background(), cmd)))
	}
	if os.Args[0] != "agent" {
		code := m.Run()
		Shutdown()
		os.Exit(code)
	}
	// As an agent, this binary starts a child on its own output, and ends when its input does.
	if _, err := Run(context.Background(), sh("true")); err != nil {
		panic(err)
	}
	cmd := sh(os.Args[1])
	cmd.Stdout = os.Stdout
	if _, err := Start(cmd); err != nil {
		panic(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	Shutdown()
}

func sh(script string) *exec.Cmd { return exec.Command("/bin/sh", "-c", script) }

// scripts print a line when all their processes run, and each holds the output open.
func scripts() map[string]string {
	all := map[string]string{
		"plain":          "sleep 611 & echo up; sleep 612",
		"deaf to TERM":   "trap '' TERM HUP; sleep 611 & echo up; sleep 612",
		"leader is gone": "sleep 611 & echo up",
		"no environment": "env -i sh -c 'echo up; exec sleep 611' & sleep 612",
		"stopped":        "echo up; kill -STOP $$",
	}
	if runtime.GOOS == "linux" {
		all["setsid"] = "setsid sh -c 'trap \"\" TERM; echo up; sleep 611' &"
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awaitEnd returns once every process that held the pipe is dead.
func awaitEnd(t *testing.T, pipe io.Reader) {
	t.Helper()
	must(t, pipe.(*os.File).SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := io.ReadAll(pipe); err != nil {
		t.Fatalf("a process is left: %v", err)
	}
}

func TestStopEndsTheFamily(t *testing.T) {
	for name, script := range scripts() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, in, out, err := StartPiped(sh(script))
			must(t, err)
			defer in.Close()
			defer out.Close()
			_, err = bufio.NewReader(out).ReadString('\n')
			must(t, err)
			p.Stop()
			awaitEnd(t, out)
		})
	}
}

func TestNothingOutlivesTheAgent(t *testing.T) {
	for name, script := range scripts() {
		for _, sig := range []syscall.Signal{0, syscall.SIGKILL, syscall.SIGHUP} {
			t.Run(fmt.Sprint(name, ", ", sig), func(t *testing.T) {
				t.Parallel()
				self, err := os.Executable()
				must(t, err)
				out, w, err := os.Pipe()
				must(t, err)
				defer out.Close()
				agent := &exec.Cmd{Path: self, Args: []string{"agent", script}, Stdout: w}
				in, err := agent.StdinPipe()
				must(t, err)
				must(t, agent.Start())
				w.Close()
				_, err = bufio.NewReader(out).ReadString('\n')
				must(t, err)
				if sig != 0 {
					must(t, agent.Process.Signal(sig))
				}
				in.Close()
				_ = agent.Wait()
				awaitEnd(t, out)
			})
		}
	}
}

func TestASingleChildEndsWithAKilledAgent(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	agent := &exec.Cmd{Path: self, Args: []string{"agent of a single child"}}
	out, err := agent.StdoutPipe()
	must(t, err)
	must(t, agent.Start())
	_, err = io.ReadFull(out, make([]byte, len("ready\n")))
	must(t, err)
	must(t, agent.Process.Kill())
	awaitEnd(t, out)
	_ = agent.Wait() // it was killed
}

func TestStopAsksFirstAndSparesOthers(t *testing.T) {
	other, err := Start(sh("exec sleep 611"))
	must(t, err)
	defer other.Kill()
	p, in, out, err := StartPiped(sh("trap 'exit 9' TERM; echo up; read x"))
	must(t, err)
	defer in.Close()
	defer out.Close()
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	p.Stop()
	if exit := p.Wait(); exit.Code != 9 || p.GroupAlive() || !other.GroupAlive() {
		t.Errorf("exit = %v, group alive %v, the other alive %v", exit, p.GroupAlive(), other.GroupAlive())
	}
}

func TestRun(t *testing.T) {
	for script, want := range map[string]Exit{
		"cat; exit 3":       {Code: 3},
		"cat; kill -9 $$":   {Code: -1, Signal: syscall.SIGKILL},
		"cat; sleep 611 & ": {},
	} {
		var out bytes.Buffer
		cmd := sh(script)
		cmd.Stdin, cmd.Stdout = strings.NewReader("text"), &out
		if got, err := Run(t.Context(), cmd); got != want || err != nil || out.String() != "text" {
			t.Errorf("%s: %v, %v, %q", script, got, err, &out)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := Run(ctx, sh("sleep 611")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the deadline: %v", err)
	}
	if _, err := Run(t.Context(), exec.Command("/no/such/program")); err == nil {
		t.Error("a missing program started")
	}
}

func TestGoneWaitsForSurvivors(t *testing.T) {
	p, in, out, err := StartPiped(sh("exec 3<&0; cat <&3 &"))
	must(t, err)
	defer out.Close()
	if p.Wait(); !p.GroupAlive() {
		t.Error("the survivor is not seen")
	}
	in.Close()
	<-p.Gone()
}

func TestKilledWatchdogIsReplaced(t *testing.T) {
	must(t, Watch())
	first := registry.watchdog
	must(t, first.Process.Kill())
	_, _ = first.Process.Wait()
	_, err := Run(t.Context(), sh("true"))
	must(t, err)
	if registry.watchdog == first || registry.watchdog == nil {
		t.Error("there is no new watchdog")
	}
}

func TestEnv(t *testing.T) {
	env := []string{"A=1", "AB=2", "C=3", "A=4"}
	if got := Getenv(env, "A") + Getenv(env, "B") + Getenv(env, "AB"); got != "42" {
		t.Errorf("Getenv gave %q", got)
	}
	if got, want := SetEnv(env, "A=5", "C", "D="), []string{"AB=2", "A=5", "D="}; !slices.Equal(got, want) || env[0] != "A=1" {
		t.Errorf("SetEnv = %q, want %q", got, want)
	}
}
