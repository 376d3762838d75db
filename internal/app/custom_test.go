package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

func putFiles(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		if err := textfile.WriteAtomic(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNestedInstructionsSurviveAHandoffAndARewind(t *testing.T) {
	dirs := scratchDirs(t)
	putFiles(t, dirs.Workspace, map[string]string{"web/AGENTS.md": "NO INLINE STYLES", "web/a.ts": strings.Repeat("let a;\n", 1500)})
	s := connected(t, openWorkspace(t, dirs, config.Flags{}), SessionOptions{Provider: &scripted{name: "m"}})
	c, read := s.Conversation(), `read_file {"path":"web/a.ts"}`
	wantTold := func(when string, want int) {
		t.Helper()
		if got := strings.Count(textSent(c), "NO INLINE STYLES"); got != want {
			t.Errorf("%s: the context has them %d times", when, got)
		}
	}
	answer(t, s, read)
	if _, err := c.Rewind(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	wantTold("after a rewind", 0)
	answer(t, s, read, read)
	answer(t, s, "thanks")
	wantTold("after two reads", 1)
	if err := c.Compact(t.Context(), ""); err != nil {
		t.Fatal(err)
	}
	wantTold("after a handoff", 1)
	answer(t, s, read)
	wantTold("after another read", 1)
}

func TestACommandsTermsHoldForItsTurnAlone(t *testing.T) {
	dirs := scratchDirs(t)
	write := `write_file {"path":"$1","content":"x"}`
	putFiles(t, dirs.Config, map[string]string{"commands/save.md": "---\nallowed-tools: Write\n---\n" + write})
	s := connected(t, openWorkspace(t, dirs, config.Flags{}), SessionOptions{Provider: &scripted{name: "usual"}})

	prompt, _ := s.Expand(t.Context(), "/save a")
	s.nextOverrides.Load().model = &scripted{name: "its own"}
	if got := answer(t, s, prompt.Text); !strings.HasPrefix(got, "its own\nCreated a") {
		t.Errorf("its turn gave %q", got)
	}
	s.Expand(t.Context(), "/save b") // and never sent
	done, _ := s.Run(t.Context(), llm.Message{Text: strings.Replace(write, "$1", "c", 1)})
	if _, err := os.Stat(filepath.Join(dirs.Workspace, "c")); err == nil || !strings.HasPrefix(done.Text, "usual\nrefused") {
		t.Errorf("the next turn gave %q", done.Text)
	}
}

func TestClaudeCodesModelNames(t *testing.T) {
	for name, want := range map[string]string{"sonnet": "anthropic:claude-sonnet-5", "haiku": "anthropic:claude-haiku-5", "claude-x": "anthropic:claude-x", "gpt": ""} {
		if got := claudeModel(name); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%s gives %q", name, got)
		}
	}
}
