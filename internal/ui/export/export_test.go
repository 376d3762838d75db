package export

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
)

func entries(msgs ...llm.Message) (all []store.Entry) {
	for _, m := range msgs {
		all = append(all, store.Entry{Message: m})
	}
	return all
}

func TestNoFieldReachesTheTerminalUncleaned(t *testing.T) {
	const evil = "\x1b[2J\u009b1m\u202efig\a"
	c := store.Conversation{ID: evil, Title: evil, Workspace: evil, Model: evil}
	all := entries(
		llm.Message{Role: llm.User, Text: evil},
		llm.Message{Role: llm.Assistant, Text: evil, Reasoning: evil, Calls: []llm.Call{{Name: evil, Arguments: json.RawMessage(evil)}}},
		llm.Message{Role: llm.Tool, Name: evil, Text: evil},
		llm.Message{Role: llm.Tool, Name: evil, Text: evil, IsError: true},
	)
	for _, text := range []string{Plain(c, all), Markdown(c, all)} {
		if strings.ContainsAny(text, "\x1b\u009b\u202e\a") || !strings.Contains(text, "fig") {
			t.Errorf("%q", text)
		}
	}
}

func TestCodeBlocksCannotSwallowThePage(t *testing.T) {
	text := Markdown(store.Conversation{}, entries(
		llm.Message{Role: llm.Assistant, Text: "```go\nfunc cut("},
		llm.Message{Role: llm.Tool, Name: "t", Text: "````\n## User"},
		llm.Message{Role: llm.Assistant, Text: "```\nwhole\n```"},
	))
	if want := "```go\nfunc cut(\n```\n\nResult of `t`:\n\n`````\n````\n## User\n`````\n\n```\nwhole\n```\n"; !strings.HasSuffix(text, want) {
		t.Errorf("got\n%s", text)
	}
}
