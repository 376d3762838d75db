package app

import (
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/llm"
)

func lastNote(s *Session) string {
	msgs := s.Conversation().Messages()
	return msgs[len(msgs)-2].Note
}

func TestGuidanceFitsTheRequestTheModeAndTheTurn(t *testing.T) {
	const large = "migrate the whole backend from MySQL to Postgres"
	for _, c := range []struct {
		mode          string
		prompts       []string
		want, wantNot string
	}{
		{"auto", []string{large}, "Map the code", "Go on from"},
		{"auto", []string{large, "approved, go on"}, "Go on from", "Map the code"},
		{"auto", []string{"Branch, commit, install, start the server and smoke-test it"}, "every part", "small job"},
		{"readonly", []string{large}, "what you would change", "verify each"},
	} {
		s := connected(t, openWorkspace(t, scratchDirs(t), config.Flags{Mode: c.mode}), SessionOptions{Provider: &scripted{name: "m"}})
		for _, prompt := range c.prompts {
			answer(t, s, prompt)
		}
		if note := lastNote(s); !strings.Contains(note, c.want) || strings.Contains(note, c.wantNot) {
			t.Errorf("%q in %s mode: %s", c.prompts, c.mode, note)
		}
	}
}

func TestTheForgeIsDeclaredInFullOnlyWhereItIsWanted(t *testing.T) {
	for prompt, wanted := range map[string]bool{"fix the failing test": false, "make a tool that counts words": true} {
		s := connected(t, openWorkspace(t, scratchDirs(t), config.Flags{Mode: "auto"}), SessionOptions{Provider: &scripted{name: "m"}})
		answer(t, s, prompt)
		declared := s.Conversation().System().Tools
		forge := declared[slices.IndexFunc(declared, func(spec llm.ToolSpec) bool { return spec.Name == "forge_plugin" })]
		hasRunGo := slices.ContainsFunc(declared, func(spec llm.ToolSpec) bool { return spec.Name == "run_go" })
		if hasRunGo != wanted || strings.Contains(string(forge.Schema), `"source"`) != wanted {
			t.Errorf("%q: run_go is declared: %t; %s", prompt, hasRunGo, forge.Schema)
		}
		// The brief declaration promises the format in return for a name.
		if res := s.Call(t.Context(), "forge_plugin", []byte(`{"name":"count"}`)); !strings.Contains(res.Content, "func Run(") || !strings.Contains(res.Content, `"want"`) {
			t.Errorf("a name alone gives %s", res.Content)
		}
	}
}
