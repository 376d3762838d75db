package app

import (
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/config"
)

// The keys and texts in these tests are fixtures of what users have stored, and stay as they are.

func TestAConversationsStoredStateIsRead(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	dirs := scratchDirs(t)
	putFiles(t, dirs.Workspace, map[string]string{".git/HEAD": strings.Repeat("f", len(commit)) + "\n"})
	w := openWorkspace(t, dirs, config.Flags{})
	first := connected(t, w, SessionOptions{Provider: &scripted{name: "m"}})
	answer(t, first, "hello")
	id := first.ID()
	for key, value := range map[string]string{"head": commit, "turns": "[1798275732207197]", "undone": "The user ran undo."} {
		if err := w.store.SetState(t.Context(), id, key, value); err != nil {
			t.Fatal(err)
		}
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}

	s := connected(t, w, SessionOptions{Provider: &scripted{name: "m"}, Resume: id})
	answer(t, s, "hello again")
	starts := s.turnStarts(t.Context(), id)
	if s.committed.commit != commit || len(starts) != 2 || starts[0] != 1798275732207197 || !strings.Contains(lastNote(s), "The user ran undo.") {
		t.Errorf("the commit is %q, the turns began at %v, and the model was told %q", s.committed.commit, starts, lastNote(s))
	}
}

func TestARuleThatWasReportedIsNotReportedAgain(t *testing.T) {
	dirs := scratchDirs(t)
	putFiles(t, dirs.Home, map[string]string{".config/mentask/config.toml": "[permissions]\nallow = ['net(old.example)', 'net(new.example)']\n"})
	putFiles(t, dirs.Data, map[string]string{"sandbox-rules.txt": `"~/.config/mentask/config.toml" "net(old.example)"` + "\n"})
	var notices []string
	s := connected(t, openWorkspace(t, dirs, config.Flags{}), SessionOptions{Provider: &scripted{name: "m"}, Emit: func(e event.Event) { notices = append(notices, e.Text) }})
	s.commandRights(s.ID())
	names := func(host string) bool {
		return slices.ContainsFunc(notices, func(text string) bool { return strings.Contains(text, host) })
	}
	if names("old.example") || !names("new.example") {
		t.Errorf("the notices are %q", notices)
	}
}
