package provider

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/mentask-go/mentask/llm"
)

// fixture returns one answer of testdata/answers.txtar.
func fixture(t *testing.T, name string) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "answers.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name })
	if i < 0 {
		t.Fatalf("testdata/answers.txtar has no %s", name)
	}
	answer := string(archive.Files[i].Data)
	if strings.HasPrefix(name, "gemini") {
		return strings.ReplaceAll(answer, "\n", "\r\n")
	}
	return answer
}

func TestFixtureReplies(t *testing.T) {
	const chores = `feed{"animal":"goat"} water{"litres":9}`
	checkReplies(t, fixture, []replyCase{
		{"openai-chat-single", "compat", "", `feed{"animal":"goat"}`, "call_goat", [3]int{31, 0, 7}, nil},
		{"openai-chat-parallel", "compat", "", chores, "call_trough", [3]int{44, 0, 19}, nil},
		{"openai-responses-reasoning-tool", "openai", "I’ll feed the “goat”.", `feed{"animal":"goat"}`, "call_goat", [3]int{72, 0, 33},
			[]string{`"encrypted_content":"sealed-at-the-end"`, "!sealed-at-the-start", `"phase":"commentary"`, `"id":"fc_feed"`}},
		{"anthropic-parallel", "anthropic", "Two chores.", chores, "toolu_trough", [3]int{210, 0, 61}, nil},
		{"anthropic-thinking-tool", "anthropic", "", `feed{"animal":"goat"}`, "toolu_goat", [3]int{180, 0, 42},
			[]string{`"signature":"Z29hdA=="`, `"thinking":"The \"goat\" is hungry."`}},
		{"anthropic-no-args", "anthropic", "Counting.", "countSheep{}", "toolu_sheep", [3]int{95, 0, 12}, nil},
		{"gemini-thought-signature", "gemini", "", "count_sheep{}", "", [3]int{17, 0, 86}, []string{`"thoughtSignature":"c2hlZXA+Pj4/"`, `!"id"`}},
		{"gemini-parallel", "gemini", "", chores, "w2", [3]int{64, 0, 120}, []string{`"name":"feed"},"thoughtSignature":"Z29hdA=="`, `"name":"water"}}`}},
		{"deepseek-reasoning-parallel", "deepseek", "", chores, "call_trough", [3]int{300, 256, 58}, []string{`"reasoning_content":"Both chores at once."`}},
		{"deepseek-truncated-call", "deepseek", "", `feed{"animal":"goat"} !water{}`, "call_trough", [3]int{280, 256, 20}, []string{`"reasoning_content":""`}},
		{"openrouter-gemini-parallel", "openrouter", "", chores, "tool_trough", [3]int{66, 0, 21},
			[]string{`"reasoning_details":[{"data":"Z29hdA==","format":"google-gemini-v1","id":"tool_goat"`}},
		{"llamacpp-reasoning-tool", "compat", "", `feed{"animal":"goat"}`, "k3Goat", [3]int{90, 85, 26}, []string{`"reasoning_content":"The goat first."`}},
		{"compat-index-starts-at-1", "compat", "Feeding.", `feed{"animal":"goat"}`, "toolu_goat", [3]int{}, nil},
	})
}

func TestFixtureFailures(t *testing.T) {
	checkFailures(t, fixture, []failureCase{
		{"openai-responses-quota-error.sse", "openai", "no credit left", llm.Error{}, 0},
		{"openrouter-midstream-error.sse", "openrouter", "Out of tokens", llm.Error{}, 27},
		{"llamacpp-context-overflow.json", "compat", "3000 tokens", llm.Error{Overflow: true, Window: 1024}, 0},
		{"deepseek-forced-tool-choice.json", "deepseek", "tool_choice", llm.Error{}, 0},
		{"gemini-bad-key.json", "gemini", "check the key", llm.Error{BadKey: true}, 0},
		{"openai-responses-orphan-reasoning.json", "openai", "following item", llm.Error{}, 0},
	})
}

type replyCase struct {
	file, provider, text, calls, lastID string
	usage                               [3]int // input, cached, output
	// replayed must be in the next request.
	replayed []string
}

func checkReplies(t *testing.T, read func(*testing.T, string) string, cases []replyCase) {
	for _, tc := range cases {
		t.Run(tc.file, func(t *testing.T) {
			p := protocolOf(tc.provider)
			if tc.replayed != nil && p.provider != "deepseek" && p.provider != "openrouter" && p.provider != "compat" {
				// These fakes know only their own signature, so this one is checked below.
				p.check = acceptAll
			}
			f := p.serve(t, answers(200, read(t, tc.file+".sse")), script{text: "Done."})
			c := converse(t, f.open())
			reply := c.step()
			same(t, "text", reply.Message.Text, tc.text)
			same(t, "streamed", c.streamed.Text, tc.text)
			same(t, "calls", describe(reply.Message.Calls), tc.calls)
			if tc.lastID != "" {
				same(t, "id", reply.Message.Calls[len(reply.Message.Calls)-1].ID, tc.lastID)
			}
			same(t, "usage", [3]int{reply.Usage.Input, reply.Usage.Cached, reply.Usage.Output}, tc.usage)
			same(t, "truncated", reply.Truncated, strings.Contains(tc.file, "truncated"))
			c.step()
			holds(t, f.last(), tc.replayed...)
		})
	}
}

type failureCase struct {
	file, provider, says string
	want                 llm.Error
	// input is how many tokens the failed attempt is billed for.
	input int
}

func checkFailures(t *testing.T, read func(*testing.T, string) string, cases []failureCase) {
	for _, tc := range cases {
		t.Run(tc.file, func(t *testing.T) {
			reply := answers(200, read(t, tc.file))
			if filepath.Ext(tc.file) == ".json" {
				reply = answers(400, read(t, tc.file))
			}
			c := converse(t, protocolOf(tc.provider).serve(t, reply, reply).open())
			got := *c.fail()
			holds(t, got.Message, tc.says)
			got.Message = ""
			same(t, "class", got, tc.want)
			failed, _ := c.try()
			same(t, "billed input", failed.Usage.Input, tc.input)
		})
	}
}
