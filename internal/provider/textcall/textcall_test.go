package textcall

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/llm"
)

const (
	plain  = `{"name": "read_file", "arguments": {"path":"hay.txt"}}`
	tagged = "<tool_call>\n" + plain + "\n</tool_call>"
	fenced = "```json\n" + plain + "\n```"
	read   = `read_file{"path":"hay.txt"}`
)

func request(results ...string) llm.Request {
	req := llm.Request{Tools: []llm.ToolSpec{{
		Name: "read_file", Schema: json.RawMessage(`{"properties":{"path":{"type":"string"},"limit":{"type":"integer"}}}`),
	}}}
	for _, text := range results {
		req.Messages = append(req.Messages, llm.Message{Role: llm.Tool, Text: text})
	}
	return req
}

func recovered(text string, req llm.Request) string {
	prose, calls := Recover(text, req)
	for _, c := range calls {
		if c.Problem != "" {
			c.Name, c.Arguments = "!"+c.Name, nil
		}
		prose += "|" + c.Name + string(c.Arguments)
	}
	return prose
}

func TestRecover(t *testing.T) {
	for text, want := range map[string]string{
		"I'll read it.\n" + tagged:             "I'll read it.|" + read,
		"Je le lis " + tagged + "\n":           "Je le lis|" + read,
		"Reading it now. " + plain:             "Reading it now.|" + read,
		"Let me read example.txt:\n" + fenced:  "Let me read example.txt:|" + read,
		fenced:                                 "|" + read,
		tagged + "\n" + tagged:                 "|" + read + "|" + read,
		"<tool_call>[" + plain + "]":           "|" + read,
		"[TOOL_CALLS] [" + plain + "]":         "|" + read,
		"Code:\n```\n{}\n```\nNext.\n" + plain: "Code:\n```\n{}\n```\nNext.|" + read,

		`<|python_tag|>{"name":"read_file","parameters":{"path":"hay.txt"}}`:                                                                   "|" + read,
		`{"type":"function","function":` + plain + `}`:                                                                                         "|" + read,
		`<function=read_file>{"path":"hay.txt"}</function>`:                                                                                    "|" + read,
		`<function_calls><invoke name="read_file"><parameter name="path">7</parameter></invoke></function_calls>`:                              `|read_file{"path":"7"}`,
		"<tool_call>\n<function=read_file>\n<parameter=path>\n a\n</parameter>\n<parameter=limit>\n7\n</parameter>\n</function>\n</tool_call>": `|read_file{"limit":7,"path":" a"}`,
		`<tool_call>{"name":"read_file","arguments":{"path":"</tool_call>"}}</tool_call>`:                                                      `|read_file{"path":"</tool_call>"}`,

		"Let me see what it contains.\n" + tagged:                                                       "Let me see what it contains.|" + read,
		"I would like to read it.\n" + tagged:                                                           "I would like to read it.|" + read,
		strings.Repeat("[1] a note\n", 500) + tagged:                                                    strings.Repeat("[1] a note\n", 499) + "[1] a note|" + read,
		"<function=read_file><parameter=path>" + strings.Repeat("\n{", 500) + "</parameter></function>": `|read_file{"path":"{` + strings.Repeat(`\n{`, 499) + `"}`,

		// Meant as calls, so the model is asked to try again.
		`<tool_call>{"name": "read_file", "arguments": {path: 1}}</tool_call>`: "|!read_file",
		`<tool_call>{"name": "wipe", "arguments": {}}</tool_call>`:             "|!wipe",
		`<function=read_file><parameter=path>hay`:                              "|!read_file",
	} {
		if got := recovered(text, request()); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestACallThatTheModelTalksPastIsAskedForAgain(t *testing.T) {
	for text, want := range map[string]string{
		plain + "\n" + plain + "\n\nThe job is done.":                  "|!read_file",
		tagged + "\nIt holds one needle.":                              "|!read_file",
		"Here's the corrected call:\n\n" + plain + "\n\nThis will do.": "Here's the corrected call:|!read_file",
		"I'll check.\n" + fenced + "\nThe output is:\n```\nhay\n```":   "I'll check.|!read_file",
	} {
		if got := recovered(text, request()); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
		if got := recovered(text, request(tagged)); got != text {
			t.Errorf("quoted from a tool's output, %s\nbecame %s", text, got)
		}
	}
}

func TestAnswersAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"To read a file, a model would write:\n" + tagged,
		"For example: " + plain,
		"I’d send this:\n" + fenced,
		"Here is the call:\n" + fenced,
		"The file says:\n" + tagged,
		"It could not be simpler to write one:\n" + tagged,
		"Let me show you one:\n" + fenced,
		"I won't run this:\n" + tagged,
		tagged + "\nThat is how a file is read.",
		fenced + "\nThe name picks the tool.",
		"For example:\n" + plain + "\nThen the file is read.",
		`{"name": "mentask", "arguments": {}}` + "\nDone.",
		"Write `<tool_call>" + plain + "</tool_call>`",
		"Quoted:\n> " + plain,
		"Indented:\n\n    " + plain,
		"Calls go in <tool_call> tags.",
		`{"name": "mentask", "arguments": {}}`,
		`{"name": "read_file"}`,
		`{"name": "read_file", "description": "Reads.", "parameters": {}}`,
		"[]",
	} {
		if got := recovered(text, request()); got != text {
			t.Errorf("%s\nbecame %s", text, got)
		}
	}
	if got := recovered(tagged, llm.Request{}); got != tagged {
		t.Errorf("with no tools declared, got %s", got)
	}
}

func TestCallQuotedFromToolOutputNeverRuns(t *testing.T) {
	for _, output := range []string{
		"notes: " + tagged,
		"1 {\n2   \"arguments\": {\"path\": \"hay.txt\"},\n3   \"name\": \"read_file\"\n4 }",
		"<function=read_file><parameter=path>hay.txt</parameter></function>",
	} {
		if got := recovered(tagged, request("other", output)); got != tagged {
			t.Errorf("after %q, got %s", output, got)
		}
	}
	for _, output := range []string{"hay.txt is long; use read_file with a path", strings.ReplaceAll(tagged, "hay", "straw")} {
		if got := recovered(tagged, request(output)); got != "|"+read {
			t.Errorf("after %q, got %s", output, got)
		}
	}
}

func TestFilterHoldsBackOnlyWhatMayBeACall(t *testing.T) {
	const manifest = `Write {"name": "barn"} and a[0] < 1.`
	for text, want := range map[string]string{manifest: manifest, "Reading. " + plain: "Reading. "} {
		var shown string
		filter := Filter{Tools: request().Tools, Emit: func(d llm.Delta) { shown += d.Text }}
		for _, r := range text {
			filter.Write(string(r))
		}
		if shown != want {
			t.Errorf("shown %q, want %q", shown, want)
		}
	}
}

// FuzzFilter requires that, however a reply is split, what is streamed is what is kept.
func FuzzFilter(f *testing.F) {
	for _, text := range []string{
		"<think>a<b</think>\n\nI'll read it.\n" + tagged, " <think>cut </thi", "<thin", "a[0] < {b} <tool", "For example: " + plain, "\n  " + tagged, "é春<x",
	} {
		for size := range uint8(4) {
			f.Add(text, size)
		}
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var got llm.Delta
		filter := Filter{Tools: request().Tools, Emit: func(d llm.Delta) { got.Text, got.Reasoning = got.Text+d.Text, got.Reasoning+d.Reasoning }}
		for rest := text; rest != ""; {
			n := min(int(size)+1, len(rest))
			filter.Write(rest[:n])
			rest = rest[n:]
		}
		reasoning, rest := SplitThinking(text)
		prose, calls := Recover(rest, request())
		filter.Finish(prose)
		if !strings.HasPrefix(reasoning, got.Reasoning) || len(reasoning)-len(got.Reasoning) >= len(thinkClose) {
			t.Errorf("reasoning %q, want %q", got.Reasoning, reasoning)
		}
		if !strings.HasPrefix(rest, got.Text) || !strings.Contains(got.Text, prose) {
			t.Errorf("text %q, want %q", got.Text, prose)
		}
		if len(calls) > 0 && strings.HasSuffix(text, "\n"+tagged) && strings.HasSuffix(got.Text, tagged) {
			t.Errorf("markup was shown: %q", got.Text)
		}
	})
}
