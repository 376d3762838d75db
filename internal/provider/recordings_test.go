package provider

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

// recording reads real traffic, which others own and the repository does not hold.
// So that a plain clone checks the same rules, a fixture must have the same name.
func recording(t *testing.T, name string) string {
	t.Helper()
	fixture(t, name)
	data, err := os.ReadFile(filepath.Join("..", "..", "..", "shared", "streams", name))
	if os.IsNotExist(err) {
		t.Skip("the recordings are not beside the repository")
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRecordedReplies(t *testing.T) {
	const sums = `add{"a":2,"b":3} multiply{"a":2,"b":3}`
	checkReplies(t, recording, []replyCase{
		{"openai-chat-single", "compat", "", `get_capital{"country":"UK"}`, "call_ZR5UUuTt3pf61kjwAJIYdVMj", [3]int{53, 0, 15}, nil},
		{"openai-chat-parallel", "compat", "", sums, "call_fBSgA47J5VeONggizTIvl7AH", [3]int{106, 0, 50}, nil},
		{"openai-responses-reasoning-tool", "openai", "I’ll check the capital lookup tool for “PotatoLand.”", `get_capital{"country":"PotatoLand"}`,
			"call_LabG58Uhrq9kZvR52BYKjToD", [3]int{63, 0, 69}, []string{"gAAAAABqaR3-", "cqGK8PU=", `"phase":"commentary"`, `"id":"fc_`}},
		{"anthropic-parallel", "anthropic", "I'll add and multiply the numbers 2 and 3 for you.", sums, "toolu_01VaRx1jpWCvPhi7L4kywAcd", [3]int{502, 0, 137}, nil},
		{"anthropic-thinking-tool", "anthropic", "", `weather{"location":"Florence, Italy"}`, "toolu_01Js4AMfx5qpTLhwTusnvT68", [3]int{424, 0, 119},
			[]string{`"signature":"EtYDCkYICxgC`, `FVAYAQ=="`, `"thinking":"The user is asking`, `make the function call."`}},
		{"anthropic-no-args", "anthropic", "I'll update the issue list for you.", "updateIssueList{}", "toolu_01QE1WLsSVp5hy5Q3GmGTmjP", [3]int{565, 0, 48}, nil},
		{"gemini-thought-signature", "gemini", "", "get_country{}", "", [3]int{29, 0, 212}, []string{`"thoughtSignature":"EpwICpkIAXLI`, `15QuFyU="`, `!"id"`}},
		{"gemini-parallel", "gemini", "", `add{"a":2,"b":3} multiply{"b":3,"a":2}`, "k0srpqrc", [3]int{157, 0, 470}, []string{`"name":"add"},"thoughtSignature":"EsINCr8NAb4+`, `h5EAHUw="`, `"name":"multiply"}}`}},
		{"deepseek-reasoning-parallel", "deepseek", "", `get_weather{"city":"Tokyo"} get_air_quality{"city":"Tokyo"}`, "call_REDACTED_2", [3]int{492, 384, 108},
			[]string{`"reasoning_content":"The user wants weather`, `a concise summary."`}},
		{"deepseek-truncated-call", "deepseek", "", `page_oncall{"team":"platform"} !file_report{}`, "call_REDACTED_2", [3]int{434, 384, 56}, []string{`"reasoning_content":""`}},
		{"openrouter-gemini-parallel", "openrouter", "", sums, "tool_multiply_7Pq02EcannPbKks8kXlA", [3]int{157, 0, 32},
			[]string{`"reasoning_details":[{"data":"EjQKMgEMOdbH`, `+HoLlFtA","format":"google-gemini-v1"`}},
		{"llamacpp-reasoning-tool", "compat", "", `weather{"location":"Florence, Italy"}`, "g2KOIWzn722hzEaZQmNVP4roUPEiYafL", [3]int{139, 138, 41},
			[]string{"User wants weather in Florence, Italy. We can use the weather function."}},
		{"compat-index-starts-at-1", "compat", "Reading it.", `read_file{"path":"a.txt"}`, "toolu_sanitized", [3]int{}, nil},
	})
}

func TestRecordedFailures(t *testing.T) {
	checkFailures(t, recording, []failureCase{
		{"openai-responses-quota-error.sse", "openai", "exceeded your current quota", llm.Error{}, 0},
		{"openrouter-midstream-error.sse", "openrouter", "Token limit reached", llm.Error{}, 43},
		{"llamacpp-context-overflow.json", "compat", "2009 tokens", llm.Error{Overflow: true, Window: 512}, 0},
		{"deepseek-forced-tool-choice.json", "deepseek", "tool_choice", llm.Error{}, 0},
		{"gemini-bad-key.json", "gemini", "check the key", llm.Error{BadKey: true}, 0},
		{"openai-responses-orphan-reasoning.json", "openai", "following item", llm.Error{}, 0},
	})
}
