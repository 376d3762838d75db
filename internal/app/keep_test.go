package app

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// keeper opens a session that may forge. The func returns its latest notice.
func keeper(t *testing.T) (*Session, func() string) {
	dirs := scratchDirs(t)
	putFiles(t, dirs.Workspace, map[string]string{"a.txt": "oak\n", "b.txt": "elm\n", "c.txt": "oak ash\n"})
	w := openWorkspace(t, dirs, config.Flags{})
	if err := w.trust.Trust(); err != nil {
		t.Fatal(err)
	}
	notice := ""
	s := connected(t, w, SessionOptions{Provider: &scripted{name: "m"}, Emit: func(e event.Event) {
		if e.Type == event.Notice {
			notice = e.Text
		}
	}})
	s.SetMode(trust.Full)
	return s, func() string { return notice }
}

func keepAs(t *testing.T, s *Session, line string) {
	t.Helper()
	if res := s.Keep(t.Context(), line); res.IsError {
		t.Fatal(res.Content)
	}
}

// A turn that only shows a file is not recorded for recall, and is the latest job all the same.
func TestKeepTakesTheLatestTurnsCommand(t *testing.T) {
	for _, talkAfterwards := range []bool{false, true} {
		s, notice := keeper(t)
		answer(t, s, `run_shell_command {"command":"sed -i.old s/oak/OAK/ a.txt "}`)
		answer(t, s, `run_shell_command {"command":"head -n 1 b.txt "}`)
		if talkAfterwards {
			answer(t, s, "thanks")
		}
		keepAs(t, s, "peek")
		if want := "peek runs: head -n 1 {value}\nTo run it: /peek value=b.txt"; notice() != want {
			t.Errorf("the notice is %q", notice())
		}
		if done, err := s.Run(t.Context(), llm.Message{Text: `/peek value="c.txt"`}); err != nil || strings.TrimSpace(done.Text) != "oak ash" {
			t.Errorf("got %q, %v", done.Text, err)
		}
	}
}

func TestAKeptCommandWithNoInputsRefusesArguments(t *testing.T) {
	s, _ := keeper(t)
	answer(t, s, `run_shell_command {"command":"expr 2 + 3"}`)
	keepAs(t, s, "five")
	for input, want := range map[string]string{`{}`: "5", `{"path":"b.txt"}`: "takes no arguments"} {
		if res := s.Call(t.Context(), "five", json.RawMessage(input)); !strings.Contains(res.Content, want) || res.IsError != (want != "5") {
			t.Errorf("%s gives %q", input, res.Content)
		}
	}
}

func TestKeepReplacesNoPlugin(t *testing.T) {
	s, notice := keeper(t)
	answer(t, s, `run_shell_command {"command":"cp a.txt copy.txt "}`)
	keepAs(t, s, "mine dst=copy.txt src=a.txt")
	if !strings.HasSuffix(notice(), "/mine src=a.txt dst=copy.txt") {
		t.Errorf("the notice is %q", notice())
	}
	answer(t, s, `run_shell_command {"command":"mv b.txt moved.txt "}`)
	if res := s.Keep(t.Context(), "mine dst=moved.txt src=b.txt"); !res.IsError || !strings.Contains(notice(), "/plugins remove mine") {
		t.Errorf("got %q, and the notice %q", res.Content, notice())
	}
}

func TestKeepTakesTheCallThatDidTheWorkUnlessToldLast(t *testing.T) {
	s, notice := keeper(t)
	answer(t, s, `run_shell_command {"command":"sort a.txt > sorted.txt "}`, `run_shell_command {"command":"cat sorted.txt "}`)
	for line, want := range map[string]string{"work": "work runs: sort", "look last": "look runs: cat"} {
		if keepAs(t, s, line); !strings.HasPrefix(notice(), want) || strings.HasSuffix(notice(), "/keep work last") != (line == "work") {
			t.Errorf("/keep %s gives %q", line, notice())
		}
	}
}

func TestKeepTakesNoEarlierCallInPlaceOfOneThatFailed(t *testing.T) {
	const works, fails = `run_shell_command {"command":"sort a.txt > sorted.txt "}`, `run_shell_command {"command":"cat absent.txt "}`
	s, notice := keeper(t)
	refused := func(line string) {
		t.Helper()
		if res := s.Keep(t.Context(), line); !res.IsError || !strings.Contains(notice(), "failed, so nothing was kept") {
			t.Errorf("/keep %s gives %q, and the notice %q", line, res.Content, notice())
		}
	}
	answer(t, s, works, fails)
	refused("one last")
	keepAs(t, s, "one")
	answer(t, s, fails)
	refused("two")
	answer(t, s, fails, `run_shell_command {"command":"head -n 3 a.txt "}`)
	refused("two")
	keepAs(t, s, "two last")
	answer(t, s, fails)
	if res := s.Call(t.Context(), "forge_plugin", json.RawMessage(`{"name":"three","from":"last"}`)); res.IsError {
		t.Errorf(`for a model, "last" is the latest call that succeeded: %s`, res.Content)
	}
}

func TestACommandThatCannotBeRepeatedIsKeptUntried(t *testing.T) {
	s, _ := keeper(t)
	answer(t, s, `run_shell_command {"command":"mv a.txt moved.txt "}`)
	if res := s.Keep(t.Context(), "move untried"); res.IsError || !strings.Contains(res.Content, "since that was asked for") {
		t.Errorf("got %q", res.Content)
	}
}
