package app

import (
	"context"
	"testing"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
)

func TestTheTerminalAsksBeforeALimitThatCannotHold(t *testing.T) {
	server := modeltest.Start(modeltest.Reply{Text: "one"}, modeltest.Reply{Text: "two"})
	defer server.Close()
	dirs := paths.Under(t.TempDir())
	dirs.Workspace = t.TempDir()
	asked := 0
	s, err := Open(Options{
		Dirs: dirs, Environ: []string{}, Interactive: true, NoSave: true, Flags: config.Flags{Model: "compat:test", BaseURL: server.URL, MaxCost: 1},
		Session: SessionOptions{AskUser: func(_ context.Context, _ string, options []string) (string, error) {
			asked++
			return options[min(asked-1, 1)], nil
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if err := s.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"max_cost", "completed", "completed"} {
		if done, _ := s.Run(t.Context(), llm.Message{Text: "hello"}); done.Reason != want || len(server.Requests()) != i {
			t.Errorf("turn %d ended as %s after %d requests, want %s", i, done.Reason, len(server.Requests()), want)
		}
	}
	if asked != 2 {
		t.Errorf("asked %d times, want 2", asked)
	}
}
