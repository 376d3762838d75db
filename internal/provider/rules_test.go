package provider

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/llm"
)

// The tests in this file are about one service's own rules.

func TestErrorClasses(t *testing.T) {
	retry, final, badBlock := llm.Error{Retry: true}, llm.Error{}, llm.Error{BadBlock: true}
	overflow := func(window int) llm.Error { return llm.Error{Overflow: true, Window: window} }
	body := func(code, message string) string { return encode(obj{"error": obj{"code": code, "message": message}}) }
	for _, tc := range []struct {
		provider string
		status   int
		body     string
		want     llm.Error
		says     string
	}{
		{"openai", 400, body("", "Your input exceeds the context window of this model."), overflow(0), ""},
		{"openai", 400, body("", "This model's maximum context length is 128000 tokens. You sent 130000."), overflow(128000), ""},
		{"openai", 429, body("insufficient_quota", "Pay up."), final, "Pay up."},
		{"openai", 429, body("credit_balance_exhausted", ""), final, ""},
		{"openai", 429, body("project_spend_limit_exceeded", ""), final, ""},
		{"openai", 429, body("organization_usage_limit_exceeded", ""), final, ""},
		{"openai", 429, body("rate_limit_exceeded", "Request too large: maximum context length per minute"), retry, ""},
		{"openai", 500, "", retry, "Internal Server Error"},
		{"openai", 400, body("", "Item 'rs_1' of type 'reasoning' was provided without its required following item."), badBlock, ""},
		{"openai", 400, body("invalid_encrypted_content", "The encrypted content could not be verified."), badBlock, ""},
		{"anthropic", 400, body("", "prompt is too long: 213462 tokens > 200000 maximum"), overflow(200000), ""},
		{"anthropic", 413, `{"type":"error","error":{"type":"request_too_large","message":"Too large"}}`, overflow(0), ""},
		{"anthropic", 402, body("", "Billing."), final, ""},
		{"anthropic", 400, body("", "You have reached your spend limit."), final, ""},
		{"anthropic", 429, `{"error":{"message":"Capped.","details":{"error_code":"enforced_spend_limit_reached"}}}`, final, "Capped."},
		{"anthropic", 529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, retry, "Overloaded"},
		{"anthropic", 400, body("", "messages.1.content.0: Invalid `signature` in `thinking` block."), badBlock, ""},
		{"anthropic", 400, body("", "Could not process image"), badBlock, ""},
		{"gemini", 400, body("", "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)."), overflow(1048575), ""},
		{"gemini", 400, `{"error":{"code":400,"message":"Not valid.","details":[{"reason":"API_KEY_INVALID"}]}}`, llm.Error{BadKey: true}, "check the key"},
		{"gemini", 429, `[{"error":{"code":429,"message":"Quota.","details":[{"violations":[{"quotaId":"RequestsPerDay"}]},{"retryDelay":"36s"}]}}]`,
			llm.Error{Retry: true, RetryAfter: 36 * time.Second}, ": Quota. (HTTP 429)"},
		{"deepseek", 400, body("", "This model's maximum context length is 1048576 tokens."), overflow(1048576), ""},
		{"deepseek", 400, body("", "Thinking mode does not support this tool_choice"), final, ""},
		{"deepseek", 402, body("", "Insufficient Balance"), final, ""},
		{"deepseek", 422, body("", "Invalid parameters"), final, ""},
		{"deepseek", 503, body("", "Busy"), retry, ""},
		{"openrouter", 402, body("", "Credits"), final, ""},
		{"openrouter", 408, body("", "Timeout"), retry, ""},
		{"openrouter", 502, `{"error":{"code":502,"message":"Provider returned error","metadata":{"raw":"{\"message\":\"upstream died\"}"}}}`, retry, "error: upstream died"},
		{"openrouter", 404, body("", "No endpoints found that support image input"), badBlock, "!base URL"},
		{"compat", 400, `{"error":{"type":"exceed_context_size_error","message":"Too big.","n_ctx":512}}`, overflow(512), ""},
		{"compat", 500, body("", "tools param requires --jinja flag"), final, "--jinja"},
		{"compat", 503, body("", "Loading model"), retry, ""},
		{"compat", 404, `{"detail":"Not Found"}`, final, ": Not Found (HTTP 404); check"},
		{"compat", 400, `{"statusCode":400,"error":"Bad Request","message":"the real reason"}`, final, "the real reason"},
		{"compat", 502, strings.Repeat("<p>gateway</p> ", 5000), retry, "…"},
		{"compat", 400, `{"code":"x","error":"This model's maximum prompt length is 131072 but the request contains 140,002 tokens."}`, overflow(131072), ""},
		{"compat", 400, body("", "Please reduce the length of the messages or completion."), overflow(0), ""},
		{"compat", 400, body("", "prompt token count of 70000 exceeds the limit of 64,000"), overflow(64000), ""},
		{"compat", 400, body("", "Your request exceeded model token limit: 262144 (requested: 270000)"), overflow(262144), ""},
		{"compat", 400, body("", "invalid params, context window exceeds limit"), overflow(0), ""},
		{"compat", 400, `{"message":"Input is too long for requested model."}`, overflow(0), ""},
		{"compat", 400, `{"object":"error","message":"Prompt contains 40000 tokens, too large for model with 32768 maximum context length"}`, overflow(32768), ""},
		{"compat", 400, body("", "Current length is 9000 while limit is 8192"), overflow(8192), ""},
		{"compat", 422, body("", "`inputs` tokens + `max_new_tokens` must be <= 4096."), overflow(4096), ""},
		{"compat", 500, body("", "the conversation does not fit"), overflow(0), ""},
		{"compat", 429, body("rate_limit_exceeded", "Request too large on tokens per min: Limit 30000, Requested 45000."), overflow(30000), ""},
		{"compat", 429, body("", "Rate limit on tokens per min: Limit 30000, Used 29000, Requested 4000. Please try again in 1m2.5s."),
			llm.Error{Retry: true, RetryAfter: 62500 * time.Millisecond}, ""},
		{"compat", 429, body("", "Too many tokens. Please retry after 20 seconds."), llm.Error{Retry: true, RetryAfter: 20 * time.Second}, ""},
		{"compat", 500, body("", "context deadline exceeded"), retry, ""},
		{"compat", 400, body("content_filter", "The prompt was filtered."), llm.Error{Refused: true}, ""},
		{"compat", 422, `{"detail":[{"loc":["body","model"],"msg":"Field required","input":"too many tokens"}]}`, final, "[body model] Field required"},
		{"ollama", 400, `{"error":"the input length exceeds the context length"}`, overflow(0), ": the input length"},
		{"ollama", 400, `{"error":"small:7b does not support tools"}`, final, "choose a model that can"},
	} {
		t.Run(fmt.Sprintf("%s %d %.40s", tc.provider, tc.status, tc.body), func(t *testing.T) {
			c := converse(t, protocolOf(tc.provider).serve(t, twoCalls(), answers(tc.status, tc.body)).open())
			c.step()
			got := *c.fail()
			holds(t, got.Message, tc.says)
			same(t, "short", len(got.Message) < 800, true)
			got.Message = ""
			same(t, "class", got, tc.want)
		})
	}
}

func TestRetryAfterForms(t *testing.T) {
	f := protocolOf("openrouter").serve(t,
		answers(402, "{}", "Retry-After", "2"),
		answers(429, "{}", "Retry-After", "9", "Retry-After-Ms", "1500"),
		answers(429, "{}", "Retry-After", time.Now().Add(48*time.Hour).UTC().Format(http.TimeFormat)),
		answers(429, "{}", "Retry-After", "soon"))
	c := converse(t, f.open())
	same(t, "402 with a delay: Retry", c.fail().Retry, true)
	same(t, "milliseconds", c.fail().RetryAfter, 1500*time.Millisecond)
	same(t, "date", c.fail().RetryAfter.Round(24*time.Hour), 48*time.Hour)
	same(t, "nonsense", c.fail().RetryAfter, 0)
}

func TestNoBadBlockWithoutBlocks(t *testing.T) {
	c := converse(t, protocolOf("compat").serve(t, answers(400, `{"error":"bad signature"}`)).open())
	same(t, "BadBlock", c.fail().BadBlock, false)
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := protocolOf("compat").serve(t)
	eachProtocol(t, func(t *testing.T, p protocol) {
		failure := converse(t, p.serve(t, answers(307, "", "Location", elsewhere.url)).open()).fail()
		holds(t, failure, "redirects to "+elsewhere.url)
		same(t, "Retry", failure.Retry, false)
	})
}

func TestEffortAndOutputLimit(t *testing.T) {
	for _, tc := range []struct {
		model, effort string
		want          []string
	}{
		{"openai:gpt-6.1-sol", "off", []string{`"effort":"low"`, `"max_output_tokens":9000`}},
		{"openai:gpt-6-luna", "off", []string{`"effort":"none"`}},
		{"openai:gpt-4.1", "high", []string{"!reasoning"}},
		{"anthropic:claude-opus-5-5", "off", []string{`"effort":"low"`, "drop_block", `"max_tokens":9000`, "!disabled"}},
		{"anthropic:claude-sonnet-4-6", "high", []string{`"effort":"high"`, "adaptive", "!drop_block"}},
		{"anthropic:claude-sonnet-4-6", "", []string{"!thinking"}},
		{"anthropic:claude-haiku-4-5-20251001", "high", []string{`"budget_tokens":4500`, "!effort"}},
		{"gemini:gemini-3.8-flash", "high", []string{`"thinkingLevel":"HIGH"`, `"includeThoughts":true`, `"maxOutputTokens":9000`}},
		{"deepseek:deepseek-flash", "off", []string{`"thinking":{"type":"disabled"}`, `"max_tokens":9000`}},
		{"deepseek:deepseek-flash", "", []string{"!thinking", "!reasoning"}},
		{"openrouter:anthropic/claude-sonnet-5.5", "low", []string{`"reasoning":{"effort":"low"}`, "cache_control"}},
		{"openrouter:google/x", "", []string{"!cache_control"}},
		{"compat:gpt-5.5", "medium", []string{`"max_completion_tokens":9000`, `"reasoning_effort":"medium"`}},
		{"compat:gpt-6.1-sol", "", []string{"read_file"}}, // go-openai itself would refuse tools; a gateway may not
		{"ollama:small:7b", "off", []string{`"think":false`, `"num_predict":9000`}},
		{"ollama:chatty:1b", "high", []string{"!think"}},
	} {
		t.Run(tc.model+" "+tc.effort, func(t *testing.T) {
			provider, name, _ := strings.Cut(tc.model, ":")
			f := protocolOf(provider).serve(t, script{text: "Hay."})
			f.model = name
			c := converse(t, f.open())
			c.req.Effort, c.req.MaxOutput = tc.effort, 9000
			c.step()
			holds(t, f.last(), tc.want...)
		})
	}
}

func TestOpenAIAccountThatGetsNoSummaries(t *testing.T) {
	f := protocolOf("openai").serve(t,
		answers(400, `{"error":{"message":"Your organization must be verified to generate reasoning summaries."}}`), script{text: "Hay."})
	c := converse(t, f.open())
	c.step()
	holds(t, f.requests[0], `"summary":"auto"`)
	holds(t, f.last(), "!summary")
}

func TestChatCallFragments(t *testing.T) {
	const a, b = `read_file{"path":"a"}`, `read_file{"path":"b"}`
	start := func(fields, arguments string) string {
		return fmt.Sprintf(`{%s"function":{"name":"read_file","arguments":%q}}`, fields, arguments)
	}
	more := func(fields, arguments string) string {
		return fmt.Sprintf(`{%s"function":{"arguments":%q}}`, fields, arguments)
	}
	for name, tc := range map[string]struct {
		deltas []string
		want   string
	}{
		"index from 1":      {[]string{start(`"index":1,"id":"x",`, `{"pa`), more(`"index":1,`, `th":"a"}`)}, a},
		"no index":          {[]string{start(`"id":"x",`, `{"path":`), more("", `"a"}`), start(`"id":"y",`, `{"path":"b"}`)}, a + " " + b},
		"no index, no id":   {[]string{start("", `{"path":"a"}`), start("", ""), more("", `{"path":"b"}`)}, a + " " + b},
		"always index 0":    {[]string{start(`"index":0,"id":"x",`, `{"path":"a"}`), start(`"index":0,"id":"y",`, `{"path":"b"}`)}, a + " " + b},
		"interleaved":       {[]string{start(`"index":0,`, `{"path":`), start(`"index":1,`, `{"path":`), more(`"index":0,`, `"a"}`), more(`"index":1,`, `"b"}`)}, a + " " + b},
		"name repeated":     {[]string{start(`"index":0,"id":"x",`, `{"path":`), start(`"index":0,"id":"x",`, `"a"}`), start(`"index":0,"id":"x",`, "")}, a},
		"an object as such": {[]string{`{"function":{"name":"read_file","arguments":{"path":"a"}}}`}, a},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, d := range tc.deltas {
				events = append(events, `{"choices":[{"delta":{"tool_calls":[`+d+`]}}]}`)
			}
			finish := `{"choices":[{"finish_reason":"stop"}]}`
			c := converse(t, protocolOf("compat").serve(t, streams(append(events, finish, finish)...)).open())
			same(t, "calls", describe(c.step().Message.Calls), tc.want)
		})
	}
}

func TestChatFraming(t *testing.T) {
	const hay = `{"choices":[{"delta":{"content":"Hay."},"finish_reason":"stop"}]}`
	for name, body := range map[string]string{
		"no space, no blank line": "data:" + hay + "\ndata:[DONE]\n",
		"BOM, CRLF, no ending":    "\ufeffevent: chunk\r\ndata: " + hay,
		"data over two lines":     "data: " + strings.Replace(hay, "[", "\ndata: [", 1) + "\n\n",
		"not streamed":            "{\n \"choices\": [{\"message\": {\"content\": \"Hay.\"}, \"finish_reason\": \"stop\"}]\n}",
		"an error that is null":   `data: {"error":null,` + hay[1:] + "\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			same(t, "text", converse(t, protocolOf("compat").serve(t, answers(200, body)).open()).step().Message.Text, "Hay.")
		})
	}
}

func TestStopsThatAreFailures(t *testing.T) {
	chat := func(reason string) script { return streams(`{"choices":[{"finish_reason":"` + reason + `"}]}`) }
	gemini := func(reason string) script { return streams(`{"candidates":[{"finishReason":"` + reason + `"}]}`) }
	claude := func(reason string) script {
		return streams(`{"type":"message_delta","delta":{"stop_reason":"`+reason+`"}}`, `{"type":"message_stop"}`)
	}
	for _, tc := range []struct {
		provider string
		reply    script
		says     string
		want     llm.Error
	}{
		{"compat", chat("content_filter"), "content_filter", llm.Error{Refused: true}},
		{"deepseek", chat("insufficient_system_resource"), "insufficient", llm.Error{Retry: true}},
		{"openrouter", streams(`{"choices":[{"finish_reason":"stop"}]}`, `{"id":"1","error":{"code":400,"message":"late"}}`, "[DONE]"), "late", llm.Error{}},
		{"compat", streams(`{"choices":[{"delta":{"content":"a"}}]}`, "[DONE]"), "ended before", llm.Error{Retry: true}},
		{"openai", streams(`{"type":"error","code":"insufficient_quota","message":"Pay."}`), "Pay.", llm.Error{}},
		{"openai", streams(`{"type":"error","error":{"type":"invalid_request_error","code":"rate_limit_exceeded","message":"Please try again in 33.6s."}}`),
			"33.6s", llm.Error{Retry: true, RetryAfter: 33600 * time.Millisecond}},
		{"openai", streams(`{"type":"response.failed","response":{"error":{"code":"rate_limit_exceeded","message":"Try again in 250ms. Visit us."}}}`),
			"250ms", llm.Error{Retry: true, RetryAfter: 250 * time.Millisecond}},
		{"compat", chat("model_context_window_exceeded"), "context window", llm.Error{Overflow: true}},
		{"openai", streams(`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"Long."}}}`), "Long.", llm.Error{Overflow: true}},
		{"openai", streams(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`), "content_filter", llm.Error{Refused: true}},
		{"anthropic", claude("refusal"), "refusal", llm.Error{Refused: true}},
		{"anthropic", claude("model_context_window_exceeded"), "context window", llm.Error{Overflow: true}},
		{"gemini", gemini("SAFETY"), "SAFETY", llm.Error{Refused: true}},
		{"gemini", gemini("RECITATION"), "RECITATION", llm.Error{Refused: true}},
		{"gemini", gemini("OTHER"), "OTHER", llm.Error{Retry: true}},
		{"gemini", gemini("MISSING_THOUGHT_SIGNATURE"), "SIGNATURE", llm.Error{BadBlock: true}},
		{"gemini", streams(`{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`), "PROHIBITED", llm.Error{Refused: true}},
	} {
		t.Run(tc.provider+" "+tc.says, func(t *testing.T) {
			c := converse(t, protocolOf(tc.provider).serve(t, twoCalls(), tc.reply).open())
			c.step()
			got := *c.fail()
			holds(t, got.Message, tc.says)
			got.Message = ""
			same(t, "class", got, tc.want)
		})
	}
}

func TestGeminiStopsThatTheModelCanMend(t *testing.T) {
	f := protocolOf("gemini").serve(t,
		streams(`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`),
		streams(`{"candidates":[{"finishReason":"UNEXPECTED_TOOL_CALL"}]}`),
		streams(`{"candidates":[{"content":{"parts":[{"text":"Ha"}]},"finishReason":"CONTINUATION","continuationToken":"AAAA"}]}`))
	c := converse(t, f.open())
	same(t, "malformed", describe(c.step().Message.Calls), "!unknown{}")
	same(t, "unexpected", describe(c.step().Message.Calls), "!unknown{}")
	same(t, "truncated", c.step().Truncated, true)
	holds(t, f.last(), `"error":"Nothing ran`)
}

func TestGeminiGoesOnFromItsToken(t *testing.T) {
	pause := func(text, token string) script {
		return streams(`{"candidates":[{"content":{"parts":[{"text":"` + text + `"}]},"finishReason":"CONTINUATION","continuationToken":"` + token + `"}]}`)
	}
	f := protocolOf("gemini").serve(t, pause("Ha", "AAAA"), pause("y, mos", "BBBB"), script{text: "tly."}, script{text: "No."})
	c := converse(t, f.open())
	for range 2 {
		c.step()
		c.add(llm.Message{Role: llm.User, Note: "Go on."})
	}
	c.step()
	same(t, "token", f.last().str("continuationToken"), "BBBB")
	same(t, "contents", f.last().at("contents").String(), f.requests[0].at("contents").String())
	c.add(llm.Message{Role: llm.User, Text: "More?"})
	c.step()
	holds(t, f.last(), `"Ha"`, "y, mos", "tly.", "!continuationToken", "!AAAA")
}

func TestGeminiSignatureReturnsOnItsOwnPart(t *testing.T) {
	f := protocolOf("gemini").serve(t, script{text: "Hay, mostly."}, script{text: "No."})
	c := converse(t, f.open())
	c.step()
	c.add(llm.Message{Role: llm.User, Text: "More?"})
	c.step()
	same(t, "parts", f.last().at("contents", 1, "parts").String(), `[{"text":"Hay, mostly."},{"text":"","thoughtSignature":"`+signature+`"}]`)
}

func TestGeminiThroughCompatEchoesItsSignature(t *testing.T) {
	extra := `{"google":{"thought_signature":"` + signature + `"}}`
	f := protocolOf("compat").serve(t,
		streams(`{"choices":[{"delta":{"tool_calls":[{"id":"x","extra_content":`+extra+`,"function":{"name":"list_dir","arguments":"{}"}}]},"finish_reason":"stop"}]}`),
		script{text: "Hay."})
	c := converse(t, f.open())
	c.step()
	c.step()
	same(t, "extra_content", f.last().at("messages", 2, "tool_calls", 0, "extra_content").String(), extra)
	holds(t, f.last(), "!reasoning_content")
}

func TestAnthropicLeavesOutThinkingThatAHandoffUnbound(t *testing.T) {
	f := protocolOf("anthropic").serve(t, twoCalls(), script{text: "Hay."})
	c := converse(t, f.open())
	c.step()
	c.req.System = "A new context."
	for i := range c.req.Messages {
		c.req.Messages[i].Carried = true
	}
	c.step()
	holds(t, f.last(), "Let me look.", "!"+signature)
}

func TestAnthropicKeepsRedactedThinkingAndBlockOrder(t *testing.T) {
	var events []string
	blocks := []string{`{"data":"xyz","type":"redacted_thinking"}`, `{"text":"One.","type":"text"}`,
		`{"id":"t","input":{"path":"a"},"name":"read_file","type":"tool_use"}`, `{"text":"Two.","type":"text"}`}
	for _, b := range blocks {
		events = append(events, `{"type":"content_block_start","content_block":`+b+`}`, `{"type":"content_block_stop"}`)
	}
	events = append(events, `{"type":"message_delta","delta":{"stop_reason":"pause_turn"}}`, `{"type":"message_stop"}`)
	f := protocolOf("anthropic").serve(t, streams(events...), script{text: "Hay."})
	c := converse(t, f.open())
	same(t, "a paused turn is unfinished", c.step().Truncated, true)
	c.step()
	same(t, "blocks", f.last().at("messages", 1, "content").String(), "["+strings.Join(blocks, ",")+"]")
}

func TestReplayAfterTheHistoryWasScrubbedOrDamaged(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		f := p.serve(t, twoCalls(), script{text: "a"}, script{text: "b"})
		c := converse(t, f.open())
		c.step()
		c.req.Messages[1].Text = "[secret]"
		_, err := c.try()
		same(t, "err", err, nil)
		holds(t, f.last(), "[secret]", "!Let me look")
		c.req.Messages[1].Replay = []byte(`{"from":"a later version"}`)
		c.step()
		holds(t, f.last(), "[secret]", "a\\u003cb")
	})
}

func TestModelThatCannotSee(t *testing.T) {
	f := protocolOf("deepseek").serve(t, script{text: "What picture?"})
	f.model = "deepseek-v4-pro"
	c := converse(t, f.open())
	c.req.Messages[0].Images = []llm.Image{{MediaType: "image/png", Data: []byte("png")}}
	c.step()
	same(t, "Images", c.p.Model().Images, false)
	holds(t, f.last(), "cannot see images")
	same(t, "the caller's images", len(c.req.Messages[0].Images), 1)
}

func TestReportedCostBeatsTheTable(t *testing.T) {
	f := protocolOf("openrouter").serve(t,
		streams(`{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":5,"cost":0.25}}`),
		streams(`{"choices":[{"finish_reason":"stop"}]}`))
	c := converse(t, f.open())
	same(t, "cost", *c.step().Usage.Cost, 0.25)
	same(t, "cost with no usage", c.step().Usage.Cost, nil)
}

func TestFailedAttemptIsStillBilled(t *testing.T) {
	reply, err := converse(t, protocolOf("anthropic").serve(t, script{unfinished: true}).open()).try()
	if err == nil || reply.Usage.Input != usedInput || *reply.Usage.Cost <= 0 {
		t.Errorf("got %+v, %v", reply.Usage, err)
	}
}
