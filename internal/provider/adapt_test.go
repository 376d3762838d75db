package provider

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/llm"
)

// objection is one thing that a nearly-OpenAI server refuses.
type objection struct {
	status  int
	answer  string
	applies func(body node) bool
}

func says(message string) string { return encode(obj{"error": obj{"message": message}}) }

func hasField(name string) func(node) bool {
	return func(body node) bool { return strings.Contains(body.String(), `"`+name+`":`) }
}

func anyMessage(test func(before, m node) bool) func(node) bool {
	return func(body node) bool {
		msgs := append([]node{{}}, body.list("messages")...)
		for i, m := range msgs[1:] {
			if test(msgs[i], m) {
				return true
			}
		}
		return false
	}
}

var nineAlphanumerics = regexp.MustCompile(`^[A-Za-z0-9]{9}$`)

func chatObjections() map[string]objection {
	return map[string]objection{
		"user after tool": {400, `{"object":"error","message":"Unexpected role 'user' after role 'tool'"}`,
			anyMessage(func(before, m node) bool { return m.str("role") == "user" && before.str("role") == "tool" })},
		"user after user": {500, says("Jinja Exception: Conversation roles must alternate user/assistant/user/assistant/..."),
			anyMessage(func(before, m node) bool { return m.str("role") != "tool" && m.str("role") == before.str("role") })},
		"long ids": {400, `{"message":"Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9."}`,
			anyMessage(func(_, m node) bool {
				return m.str("role") == "tool" && !nineAlphanumerics.MatchString(m.str("tool_call_id"))
			})},
		"unnamed results": {400, says("messages[3]: a tool message is missing its name"),
			anyMessage(func(_, m node) bool { return m.str("role") == "tool" && !m.has("name") })},
		"missing reasoning": {400, says("thinking is enabled but reasoning_content is missing in assistant tool call message at index 2"),
			anyMessage(func(_, m node) bool { return m.str("role") == "assistant" && !m.has("reasoning_content") })},
		"stream_options": {422, `{"message":{"detail":[{"loc":["body","stream_options"],"msg":"Extra inputs are not permitted","input":{"include_usage":true}}]}}`,
			hasField("stream_options")},
		"reasoning_effort": {400, says("Argument not supported: reasoningEffort"), hasField("reasoning_effort")},
		"max_tokens":       {400, says("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."), hasField("max_tokens")},
	}
}

// objecting puts objections before a protocol's fake, and counts each refusal.
func objecting(f *fake, objections map[string]objection) (url string, refusals map[string]int) {
	refusals = map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		body := parse(string(data))
		for _, name := range slices.Sorted(maps.Keys(objections)) {
			if o := objections[name]; o.applies(body) {
				f.mu.Lock()
				refusals[name]++
				f.mu.Unlock()
				http.Error(w, o.answer, o.status)
				return
			}
		}
		r.Body = io.NopCloser(strings.NewReader(string(data)))
		f.ServeHTTP(w, r)
	}))
	f.t.Cleanup(server.Close)
	return server.URL + f.base, refusals
}

// awkwardHistory has what strict servers refuse: another model's call, an empty
// result, a picture, and user messages after a result and after each other.
func awkwardHistory() []llm.Message {
	return []llm.Message{
		{Role: llm.User, Text: "Look.", Images: []llm.Image{{MediaType: "image/png", Data: []byte("png")}}},
		{Role: llm.Assistant, Model: "other:model", Calls: []llm.Call{{ID: "call_1", Name: "list_dir", Arguments: []byte("{}")}}},
		{Role: llm.Tool, CallID: "call_1", Name: "list_dir"},
		{Role: llm.User, Note: "A note."},
		{Role: llm.User, Text: "And?"},
	}
}

func TestAdaptsOnceAndRemembers(t *testing.T) {
	type trial struct {
		provider   string
		objections map[string]objection
	}
	one := func(provider string, status int, answer string, applies func(node) bool) trial {
		return trial{provider, map[string]objection{"it": {status, answer, applies}}}
	}
	above := func(most float64, path ...any) func(node) bool {
		return func(body node) bool { n, _ := body.at(path...).v.(float64); return n > most }
	}
	trials := map[string]trial{
		"no system role": one("compat", 400, says("System role not supported"), func(b node) bool { return b.str("messages", 0, "role") == "system" }),
		"message order": one("compat", 400, says("Invalid message order."),
			anyMessage(func(before, m node) bool { return m.str("role") == "user" && before.str("role") == "tool" })),
		"empty content": one("compat", 400, says("messages.2.content: must not be empty"),
			anyMessage(func(_, m node) bool { return m.at("content").v == "" })),
		"reasoning refused": one("deepseek", 400, says("property 'reasoning_content' is unsupported"), hasField("reasoning_content")),
		"effort none":       one("compat", 400, says("reasoning_effort 'none' is invalid"), func(b node) bool { return b.str("reasoning_effort") == "none" }),
		"schemas":           one("compat", 400, says("Invalid schema for function 'tree': $ref is not allowed"), hasField("$ref")),
		"output limit":      one("deepseek", 400, says("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"), above(8192, "max_tokens")),
		"Claude's output limit": one("anthropic", 400, says("max_tokens: 9000 > 4096, which is the maximum allowed number of output tokens"),
			above(4096, "max_tokens")),
		"Gemini's output limit": one("gemini", 400, says("maxOutputTokens is 9000 but the supported range is from 1 (inclusive) to 8193 (exclusive)"),
			above(8192, "generationConfig", "maxOutputTokens")),
		"Gemini's thinking": one("gemini", 400, says("Thinking level is not supported."), hasField("thinkingConfig")),
		"eager streaming":   one("anthropic", 400, says("tools.0.custom.eager_input_streaming: Extra inputs are not permitted"), hasField("eager_input_streaming")),
		"cache marks":       one("anthropic", 400, says("cache_control: Extra inputs are not permitted"), hasField("cache_control")),
		"store":             one("openai", 400, `{"error":{"message":"Unknown parameter.","param":"store"}}`, hasField("store")),
		"output limit, beside the window": one("compat", 400,
			says("`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window` for this model"),
			above(8192, "max_tokens")),
		"output limit, from a validator": one("compat", 400, says("Invalid input: max_tokens: Too big: expected number to be <=8192"), above(8192, "max_tokens")),
		"output limit, in plain words":   one("compat", 400, says("The maximum tokens you requested exceeds the model limit of 8192."), above(8192, "max_tokens")),
		"no developer instruction": one("compat", 400, says("Developer instruction is not enabled for models/gemma-3-27b-it"),
			func(b node) bool { return b.str("messages", 0, "role") == "system" }),
		"a field refused with 500": one("compat", 500, says("openai does not support parameters: ['reasoning_effort']"), hasField("reasoning_effort")),
		"adaptive thinking":        one("anthropic", 400, says("thinking: Input tag 'adaptive' found using 'type' does not match any of the expected tags"), hasField("thinking")),
		"effort":                   one("anthropic", 400, says("This model does not support the effort parameter."), hasField("effort")),
		"prompt caching":           one("anthropic", 400, says("Your request did not allow prompt caching."), hasField("cache_control")),
		"all at once":              {"compat", chatObjections()},
	}
	for name, o := range chatObjections() {
		trials[name] = trial{"compat", map[string]objection{name: o}}
	}
	for name, tc := range trials {
		t.Run(name, func(t *testing.T) {
			p := protocolOf(tc.provider)
			p.check = acceptAll
			f := p.serve(t, slices.Repeat([]script{{text: "Hay."}}, 3)...)
			opts := f.options()
			opts.DataDir, opts.Models = t.TempDir(), map[string]Override{p.model: {MaxOutput: 9000}}
			var refusals map[string]int
			opts.BaseURL, refusals = objecting(f, tc.objections)
			var model llm.Provider
			for _, reopen := range []bool{true, false, true} {
				if reopen {
					model = mustOpen(t, opts)
				}
				c := converse(t, model)
				c.req.Tools[1].Schema = []byte(`{"type":"object","properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{"type":"string"}}}`)
				c.req.Messages, c.req.Effort = awkwardHistory(), "off"
				same(t, "text", c.step().Message.Text, "Hay.")
				holds(t, f.last(), "Be brief.", "Look.", "A note.", "And?", "cG5n")
			}
			total := 0
			for name, n := range refusals {
				same(t, name+": refusals", n, 1)
				total++
			}
			same(t, "some refusal", total > 0, true)
			same(t, "notices", len(f.warnings), total)
			holds(t, f.warnings, "refused a request, so mentask now")
		})
	}
}

func TestARemedyThatDoesNotHelpIsForgotten(t *testing.T) {
	refusal := answers(400, says("bad stream_options"))
	f := protocolOf("compat").serve(t, refusal, refusal, script{text: "Hay."})
	f.check = acceptAll
	opts := f.options()
	opts.DataDir = t.TempDir()
	c := converse(t, mustOpen(t, opts))
	holds(t, c.fail(), "bad stream_options")
	c.step()
	holds(t, f.last(), "stream_options")
	saved, _ := filepath.Glob(filepath.Join(opts.DataDir, "*", "*"))
	same(t, "files", len(saved), 0)
}

func TestWhatIsSaidOfOneModelHoldsForItAlone(t *testing.T) {
	f := protocolOf("compat").serve(t, answers(400, says("This model does not support reasoning_effort")), script{text: "a"}, script{text: "b"})
	opts := f.options()
	opts.DataDir = t.TempDir()
	for _, want := range []string{"!reasoning_effort", "reasoning_effort"} {
		c := converse(t, mustOpen(t, opts))
		c.req.Effort = "high"
		c.step()
		holds(t, f.last(), want)
		opts.Model = "compat:another"
	}
}

func TestStoredServerRecord(t *testing.T) {
	stored, err := os.ReadFile(filepath.Join("testdata", "endpoint.json"))
	if err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string][]string{
		string(stored):      {"!stream_options", `"max_tokens":777`, "!max_completion_tokens"},
		string(stored[:60]): {"stream_options", "!max_tokens"},
	} {
		f := protocolOf("compat").serve(t, script{text: "Hay."})
		f.check = acceptAll
		opts := f.options()
		opts.DataDir = t.TempDir()
		path := serverFileFor(opts, opts.BaseURL).path
		same(t, "mkdir", os.MkdirAll(filepath.Dir(path), 0o700), nil)
		same(t, "write", os.WriteFile(path, []byte(content), 0o600), nil)
		converse(t, mustOpen(t, opts)).step()
		holds(t, f.last(), want...)
	}
}

func TestServerThatWantsMoreThanEmptyReasoning(t *testing.T) {
	f := protocolOf("compat").serve(t, script{text: "Hay."})
	opts := f.options()
	opts.BaseURL, _ = objecting(f, map[string]objection{"it": {400, says("reasoning_content is missing"),
		anyMessage(func(_, m node) bool { return m.has("tool_calls") && m.str("reasoning_content") == "" })}})
	c := converse(t, mustOpen(t, opts))
	c.req.Messages = awkwardHistory()
	c.step()
}

func TestServerThatCannotSee(t *testing.T) {
	f := protocolOf("openrouter").serve(t, answers(404, says("No endpoints found that support image input")), script{text: "Hay."})
	c := converse(t, f.open())
	c.req.Messages = awkwardHistory()
	c.step()
	holds(t, f.last(), "cannot see images", "!image_url")
	same(t, "Images", c.p.Model().Images, false)
}

func TestGatewayWithoutResponses(t *testing.T) {
	var answer strings.Builder
	writeChat("compat")(&answer, script{text: "Hay."})
	url := serving(t, map[string]string{"/v1/chat/completions": answer.String(), "*": `{"detail":"Not Found"}`})
	c := converse(t, mustOpen(t, Options{Getenv: variables("OPENAI_API_KEY", testKey, "OPENAI_BASE_URL", url+"/v1")}))
	same(t, "text", c.step().Message.Text, "Hay.")
}

func TestWithheldCallIsToldToTheModel(t *testing.T) {
	const failure = `{"error":{"message":"Failed to call a function. Please adjust your prompt.","code":"tool_use_failed","failed_generation":"<function=x"}}`
	f := protocolOf("compat").serve(t, answers(400, failure), streams(`{"choices":[{"delta":{"content":"Well. "}}]}`, failure), script{text: "Hay."})
	c := converse(t, f.open())
	same(t, "refused", describe(c.step().Message.Calls), "!unknown{}")
	same(t, "in the stream", describe(c.step().Message.Calls), "!unknown{}")
	c.step()
	holds(t, f.last(), "Nothing ran", "Failed to call", "Well.")
}

func TestChunksOfOtherServers(t *testing.T) {
	reply := converse(t, protocolOf("compat").serve(t, streams(
		`{"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]}]}}]}`,
		`{"choices":[{"delta":{"content":[{"type":"text","text":"Ha"},{"type":"reference"},{"type":"text","text":"y."}]}}]}`,
		`{"choices":[{"delta":{"content":null},"finish_reason":"stop","usage":{"prompt_tokens":9,"completion_tokens":2,"total_tokens":15,"cached_tokens":4}}]}`,
	)).open()).step()
	same(t, "reply", reply.Message.Reasoning+reply.Message.Text, "Hm.Hay.")
	same(t, "usage", reply.Usage, llm.Usage{Input: 9, Cached: 4, Output: 6})
}

func TestGatewayThatWantsTheKeyInItsOwnHeader(t *testing.T) {
	p := protocolOf("anthropic")
	p.check = acceptAll
	f := p.serve(t, script{text: "Hay."})
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") == "" {
			http.Error(w, says("x-api-key header is required"), http.StatusUnauthorized)
			return
		}
		r.Header.Set("Anthropic-Version", "2026-10-21")
		f.ServeHTTP(w, r)
	}))
	defer gateway.Close()
	opts := f.options()
	opts.BaseURL = gateway.URL + f.base
	reply, err := mustOpen(t, opts).Stream(t.Context(), llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Hello."}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "reply", reply.Message.Text, "Hay.")
}

func TestPassingFailureTeachesNothing(t *testing.T) {
	for _, message := range []string{"the system met an unexpected error with your message", "unexpected failure of the store"} {
		same(t, message, len(quirk.Diagnose(quirk.Refusal{Status: 500, Message: message})), 0)
	}
}

func TestOverflowInWordsThatWeDoNotKnow(t *testing.T) {
	for _, tc := range []struct {
		answer         string
		tokens, window int
		want           llm.Error
	}{
		{says("输入过长，最多8192"), 9000, 0, llm.Error{Overflow: true, Window: 8192}},
		{says("Anfrage 9317 ist über 8.000; erlaubt sind 8000"), 9000, 0, llm.Error{Overflow: true, Window: 8000}},
		{"", 9000, 0, llm.Error{Overflow: true}},
		{says("bad request"), 9000, 10000, llm.Error{Overflow: true}},
		{says("bad request"), 9000, 100000, llm.Error{}},
		{says("max_tokens exceeds the maximum of 8192 output tokens"), 9000, 10000, llm.Error{}},
		{says("error 8192"), 100, 0, llm.Error{}},
		{says("cannot parse column 8543"), 9000, 0, llm.Error{}},
		{"", 100, 0, llm.Error{}},
	} {
		opts := protocolOf("compat").serve(t, answers(400, tc.answer)).options()
		opts.Models = map[string]Override{"some-model": {Window: tc.window}}
		c := converse(t, mustOpen(t, opts))
		c.req.Messages[0].Text = strings.Repeat("hay ", tc.tokens)
		got := *c.fail()
		got.Message = ""
		same(t, fmt.Sprint(tc), got, tc.want)
	}
}

func TestOutputLimitIsTheModelsOwn(t *testing.T) {
	for provider, want := range map[string]string{
		"anthropic": `"max_tokens":128000`, "gemini": `"maxOutputTokens":65536`, "deepseek": `"max_tokens":393216`,
		"openrouter": `"max_tokens":128000`, "openai": "!max_output_tokens", "compat": "!max_tokens",
	} {
		f := protocolOf(provider).serve(t, script{text: "Hay."})
		converse(t, f.open()).step()
		holds(t, f.last(), want)
	}
}

func TestOutputLimitLeavesRoomForTheInput(t *testing.T) {
	f := protocolOf("deepseek").serve(t,
		answers(400, says("This model's maximum context length is 30000 tokens. You requested 393300 (84 in the messages, 393216 in the completion).")),
		answers(402, says("This needs more credits, or fewer max_tokens. You can only afford 3000.")), script{text: "Hay."})
	converse(t, f.open()).step()
	second := f.requests[1].at("max_tokens").v.(float64)
	same(t, fmt.Sprint(second, " fits the window"), 20000 < second && second < 29000, true)
	holds(t, f.last(), `"max_tokens":3000,`)
}

func TestArgumentsAreStreamed(t *testing.T) {
	for _, provider := range []string{"openai", "anthropic", "compat"} {
		f := protocolOf(provider).serve(t, twoCalls())
		c := converse(t, f.open())
		var arguments string
		_, err := c.p.Stream(t.Context(), c.req, func(d llm.Delta) { arguments += d.Arguments })
		same(t, "err", err, nil)
		same(t, "arguments", arguments, twoCalls().calls[0].arguments)
		same(t, "asked for", strings.Contains(f.last().String(), `"eager_input_streaming":true`), provider == "anthropic")
	}
}
