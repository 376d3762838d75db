package tools_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

func TestDescribeGivesOneCleanLine(t *testing.T) {
	r := tools.NewRegistry(tools.Options{Scrub: strings.NewReplacer("hunter2", "[secret]").Replace})
	r.Set("test", []tools.Tool{{Name: "grep", Title: "Search", Kind: "search", Subject: []string{"pattern", "path"}}}, nil)
	padding := strings.Repeat("x", 497)
	for _, c := range []struct{ name, args, want string }{
		{"grep", `{"pattern":"a\nb\u001b[31m","path":"src","other":1}`, "search|Search|a b in src"},
		{"call_tool", `{"name":"grep","arguments":{"pattern":"a"}}`, "search|Search|a"},
		{"grep", `[]`, "search|Search|"},
		{"grep", `{"pattern":"` + padding + `hunter2"}`, "search|Search|" + padding + "[se"},
		{"untitled", `{"b":[1, 2],"a":"x"}`, "|untitled|a: x, b: [1,2]"},
	} {
		e := r.Describe(llm.Call{Name: c.name, Arguments: json.RawMessage(c.args)})
		if got := e.ToolKind + "|" + e.Title + "|" + e.Subject; got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.name, c.args, got, c.want)
		}
	}
}
