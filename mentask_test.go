package mentask_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

func embedded(t *testing.T, workspace string, mode trust.Mode) *mentask.Agent {
	t.Helper()
	server := standIn()
	t.Cleanup(server.Close)
	provider, err := mentask.OpenProvider(t.Context(), "compat:example", server.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	agent, err := mentask.New(t.Context(), mentask.Config{Workspace: workspace, StateDir: t.TempDir(), Provider: provider, Mode: mode})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { agent.Close() })
	return agent
}

func TestAnEmbeddersOwnCallsPassTheGate(t *testing.T) {
	for mode, allowed := range map[trust.Mode]bool{trust.Auto: true, trust.ReadOnly: false} {
		dir := t.TempDir()
		res := embedded(t, dir, mode).Tools().Call(t.Context(), tools.Call{Name: "write_file", Arguments: json.RawMessage(`{"path":"a.txt","content":"a"}`)})
		if _, err := os.Stat(filepath.Join(dir, "a.txt")); res.IsError == allowed || (err == nil) != allowed {
			t.Errorf("%s: got %+v, and for the file %v", mode, res, err)
		}
	}
}

func TestAnEmbedderReadsTheConversation(t *testing.T) {
	agent := embedded(t, t.TempDir(), trust.ReadOnly)
	done, err := agent.Run(t.Context(), "Read ticket 7 out loud.")
	if err != nil {
		t.Fatal(err)
	}
	var said []string
	for _, m := range agent.Conversation().Messages() {
		if m.Role != llm.System && m.Text != "" {
			said = append(said, m.Text)
		}
	}
	if len(said) < 2 || !strings.HasPrefix(said[0], "Read ticket 7") || said[len(said)-1] != done.Text {
		t.Errorf("the history is %q, and the answer %q", said, done.Text)
	}
}
