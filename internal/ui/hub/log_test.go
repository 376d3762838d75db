package hub

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// testdata/events holds a log as a server wrote it, up to a question in its second turn.
func TestAStoredLogAndSettingsOpen(t *testing.T) {
	const id = "edynpnul3w56"
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, dirs := t.Context(), paths.Under(paths.Real("/", t.TempDir()))
	must(os.MkdirAll(dirs.Workspace, 0o777))
	must(os.CopyFS(dirs.Data, os.DirFS("testdata")))
	db, err := store.Open(store.Options{Path: dirs.Database(), Workspace: dirs.Workspace})
	must(err)
	must(db.Append(ctx, id, llm.Message{Role: llm.User, Text: "paint it", Level: "L2"}))
	must(db.SetState(ctx, id, "server", `{"mode":"readonly","model":"compat:test"}`))
	must(db.Close())

	w, err := app.OpenWorkspace(app.Options{Dirs: dirs, Environ: []string{}})
	must(err)
	defer w.Close()
	h, err := New(w, app.SessionOptions{})
	must(err)
	defer h.Close()
	c, err := h.Conversation(ctx, principals.Owner(), id)
	must(err)
	history, err := c.History(ctx, 0)
	must(err)

	var got []string
	for _, data := range history.Events {
		var e struct{ Type, ID, Text, Reason string }
		must(json.Unmarshal(data, &e))
		if !slices.Contains([]string{"session", "level", "usage"}, e.Type) {
			got = append(got, fmt.Sprintf("%s %s:%s%s", e.Type, e.ID, e.Reason, e.Text))
		}
	}
	want := []string{
		"prompt :make a file", "tool_call call_2_0:", "question qardevoolwc5:runs `touch a.txt`", "queued :paint it",
		"answer qardevoolwc5:yes", "tool_result call_2_0:", "text :It is there now.", "done :completedIt is there now.",
		"prompt :paint it", "tool_call call_6_0:", "question qxfxrta4iqnz:Which colour?",
		// The hub withdraws the question and ends the turn.
		"answer qxfxrta4iqnz:", "done :interrupted",
	}
	if !slices.Equal(got, want) || history.Last != 22 {
		t.Errorf("%d events:\ngot  %q\nwant %q", history.Last, got, want)
	}
	if status, err := c.Status(ctx); err != nil || status.Mode != trust.ReadOnly || status.Model != "compat:test" {
		t.Errorf("the settings: %+v, %v", status, err)
	}
}
