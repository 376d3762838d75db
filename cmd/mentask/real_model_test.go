package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestRealModel drives the program against real servers and a real model. It
// takes minutes:
//
//	scripts/local-model.sh setup DIR
//	MENTASK_TEST_MODELS=DIR go test ./cmd/mentask -run RealModel -v -timeout 1h
func TestRealModel(t *testing.T) {
	dir := os.Getenv("MENTASK_TEST_MODELS")
	if dir == "" {
		t.Skip("set MENTASK_TEST_MODELS to the absolute path of a folder made by scripts/local-model.sh")
	}
	for server, wantModel := range map[string]string{"llama": "compat:smollm3", "ollama": "ollama:smollm3:latest"} {
		t.Run(server, func(t *testing.T) {
			home, workspace := t.TempDir(), t.TempDir()
			if err := os.WriteFile(filepath.Join(workspace, "hay.txt"), []byte("The needle is called Marigold.\n"), 0o666); err != nil {
				t.Fatal(err)
			}
			cmd := exec.CommandContext(t.Context(), "mentask", "run", "--json", "--max-steps", "3", "--local", "--base-url", serveModel(t, server, dir),
				"Read the file hay.txt and tell me what the needle is called.")
			cmd.Dir, cmd.Env, cmd.Stderr = workspace, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, t.Output()
			out, err := cmd.Output()
			if err != nil {
				t.Errorf("mentask run: %v", err)
			}

			seen := map[string]string{}
			for line := range bytes.Lines(out) {
				var e struct{ Type string }
				if err := json.Unmarshal(line, &e); err != nil {
					t.Fatalf("%v: %s", err, line)
				}
				if seen[e.Type] += string(line); e.Type != "text" {
					t.Logf("%s", bytes.TrimSpace(line))
				}
			}
			for kind, want := range map[string]string{
				"session": wantModel, "tool_call": "hay.txt", "tool_result": "Marigold", "usage": `"cost_usd":0`, "done": "Marigold",
			} {
				if !strings.Contains(seen[kind], want) {
					t.Errorf("no %s event holds %q", kind, want)
				}
			}
		})
	}
}

// serveModel starts a server for the length of the test and returns its address.
func serveModel(t *testing.T, server, dir string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()

	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), filepath.Join("..", "..", "scripts", "local-model.sh"), server, dir, fmt.Sprint(address.Port))
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &log, &log, 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // Ollama then stops its runner
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it only ever ends by a signal, or with a log that says why
		close(exited)
	}()
	t.Cleanup(func() { <-exited })

	url := "http://" + address.String()
	for {
		if resp, err := http.Get(url + "/v1/models"); err == nil {
			if resp.Body.Close(); resp.StatusCode == http.StatusOK {
				return url
			}
		}
		select {
		case <-exited:
			t.Fatalf("the server stopped:\n%s", &log)
		case <-time.After(250 * time.Millisecond):
		}
	}
}
