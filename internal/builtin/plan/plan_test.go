package plan

import (
	"os"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/store"
)

// The checklist is stored with a conversation, so what is in testdata must keep opening.
func TestAStoredChecklist(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile("testdata/plan.json")
	check(err)
	stored := strings.TrimSpace(string(data))
	db, err := store.Open(store.Options{Workspace: "/w"})
	check(err)
	defer db.Close()

	check(db.SetState(t.Context(), "old", "plan", stored))
	steps, err := Load(t.Context(), db, "old")
	if got := Text(steps); err != nil || got != "1. [done] Dig\n2. [active] Plant\n3. [pending] Water" {
		t.Errorf("loaded %q, %v", got, err)
	}
	check(save(t.Context(), db, "new", steps))
	if got, err := db.State(t.Context(), "new", "plan"); err != nil || got != stored {
		t.Errorf("saved %s, %v", got, err)
	}
}
