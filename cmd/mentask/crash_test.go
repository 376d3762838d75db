package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/provider/modeltest"
)

// agentCommand is "mentask run --json" in dir/workspace, with its home under dir.
func agentCommand(t *testing.T, server *modeltest.Server, dir, workspace string, args ...string) *exec.Cmd {
	cmd := exec.Command("mentask", append([]string{"run", "--json", "--mode", "full", "--model", "compat:test", "--base-url", server.URL}, args...)...)
	cmd.Dir, cmd.Env = filepath.Join(dir, workspace), []string{"HOME=" + filepath.Join(dir, "home"), "PATH=" + os.Getenv("PATH")}
	if err := os.MkdirAll(cmd.Dir, 0o777); err != nil {
		t.Error(err)
	}
	return cmd
}

// watch starts cmd and passes each event to f, until it exits.
func watch(cmd *exec.Cmd, f func(event.Event)) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var e event.Event
		if json.Unmarshal(lines.Bytes(), &e) == nil {
			f(e)
		}
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, &stderr)
	}
	return nil
}

// Eight agents share one database, and each is killed again and again. Every
// call appends its own number to a file, which shows whether it ran twice.
func TestConversationsSurviveKills(t *testing.T) {
	const agents = 8
	kills := 200
	if testing.Short() {
		kills = 24
	}
	dir := t.TempDir()
	var all sync.WaitGroup
	for i := range agents {
		all.Go(func() { killRepeatedly(t, dir, i, kills/agents) })
	}
	all.Wait()
}

func killRepeatedly(t *testing.T, dir string, agent, kills int) {
	server := modeltest.Start()
	defer server.Close()
	// The server's lock guards these: it calls the func below with it held.
	var finished []modeltest.Message
	calls := 0
	server.Answer(func(req modeltest.Request) modeltest.Reply {
		same := func(a, b modeltest.Message) bool { return a.Text() == b.Text() }
		if len(req.Messages) < len(finished) || !slices.EqualFunc(finished, req.Messages[:len(finished)], same) {
			t.Errorf("agent %d lost a step that it had finished", agent)
		}
		if finished = req.Messages; strings.Contains(req.New(), "finish now") {
			return modeltest.Reply{Text: "done"}
		}
		var reply modeltest.Reply
		for range 2 {
			calls++
			reply.Calls = append(reply.Calls, modeltest.Call{Name: "run_shell_command", Arguments: fmt.Sprintf(`{"command":"echo %d | tee -a ran.txt"}`, calls)})
		}
		return reply
	})

	random := rand.New(rand.NewPCG(uint64(agent), 7))
	workspace, args := fmt.Sprint("ws", agent), []string{"start now"}
	for range kills {
		cmd := agentCommand(t, server, dir, workspace, args...)
		// The first run gets as far as a reply, so that there is something to resume.
		countdown, delay := random.IntN(12), time.Duration(random.IntN(3000))*time.Microsecond
		if len(args) == 1 {
			countdown += 4
		}
		err := watch(cmd, func(event.Event) {
			if countdown--; countdown == -1 {
				time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
			}
		})
		if err == nil || !strings.Contains(err.Error(), "killed") {
			t.Errorf("agent %d ended by itself: %v", agent, err)
			return
		}
		args = []string{"--continue", "go on"}
	}
	if err := watch(agentCommand(t, server, dir, workspace, "--continue", "finish now"), func(event.Event) {}); err != nil {
		t.Errorf("agent %d did not resume: %v", agent, err)
	}
	if err := server.Err(); err != nil {
		t.Errorf("agent %d: %v", agent, err)
	}
	data, _ := os.ReadFile(filepath.Join(dir, workspace, "ran.txt"))
	ran := strings.Fields(string(data))
	if distinct := slices.Compact(slices.Sorted(slices.Values(ran))); len(ran) == 0 || len(distinct) != len(ran) {
		t.Errorf("agent %d ran %d calls, %d of them distinct", agent, len(ran), len(distinct))
	}
}

func TestAnInterruptExits130AndTheConversationGoesOn(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		server := modeltest.Start(
			modeltest.Reply{Calls: []modeltest.Call{{Name: "run_shell_command", Arguments: `{"command":"echo begun; sleep 500"}`}}},
			modeltest.Reply{Text: "done", Expect: []string{"begun", "go on"}},
		)
		dir := t.TempDir()
		cmd, reason := agentCommand(t, server, dir, "ws", "start now"), ""
		err := watch(cmd, func(e event.Event) {
			if reason = e.Reason; e.Type == event.Progress {
				_ = cmd.Process.Signal(signal)
			}
		})
		if cmd.ProcessState.ExitCode() != 130 || reason != "interrupted" {
			t.Errorf("%v: ended as %q with %v", signal, reason, err)
		}
		if err := watch(agentCommand(t, server, dir, "ws", "--continue", "go on"), func(event.Event) {}); err != nil || server.Err() != nil {
			t.Errorf("%v: %v, %v", signal, err, server.Err())
		}
		server.Close()
	}
}
