package provider

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

func checkChat(_ *fake, _ *http.Request, body node) error {
	r := &rules{}
	r.need(body.at("stream").v == true && body.at("stream_options", "include_usage").v == true, "no usage is asked for")
	r.need(len(body.list("tools")) <= 128, "more than 128 tools")
	r.need(!body.has("tools") || len(body.list("tools")) > 0, "tools is empty")
	r.forbid(body, "tool_choice", "temperature", "top_p")
	if strings.HasPrefix(body.str("model"), "gpt-5") {
		r.forbid(body, "max_tokens")
	}
	for _, t := range body.list("tools") {
		r.tool(t.str("function", "name"), t.at("function", "parameters"))
	}
	p := pairing{rules: r}
	for _, m := range body.list("messages") {
		r.need(m.has("content"), "content is null")
		if m.str("role") == "tool" {
			_, text := m.at("content").v.(string)
			r.need(text, "a tool message is text only")
			p.result(m.str("tool_call_id"))
			continue
		}
		p.settled()
		for _, c := range m.list("tool_calls") {
			p.call(c.str("id"))
			r.need(portable.MatchString(c.str("function", "name")), "call name %q", c.str("function", "name"))
			r.need(json.Valid([]byte(c.str("function", "arguments"))), "arguments are not JSON")
		}
	}
	p.settled()
	return r.err
}

func checkDeepSeek(f *fake, req *http.Request, body node) error {
	r := &rules{checkChat(f, req, body)}
	for _, m := range body.list("messages") {
		r.need(m.str("role") != "assistant" || m.has("reasoning_content"), "reasoning_content must be passed back")
	}
	r.need(body.str("model") == "deepseek-flash" || !strings.Contains(body.String(), "image_url"), "only flash accepts images")
	return r.err
}

func writeChat(dialect string) func(io.Writer, script) {
	return func(w io.Writer, s script) {
		send := func(v obj) { fmt.Fprintf(w, "data: %s\n\n", encode(v)) }
		delta := func(d obj) { send(obj{"choices": []obj{{"index": 0, "delta": d, "finish_reason": nil}}}) }
		fmt.Fprint(w, strings.Repeat(": keep-alive\n\n", 400))
		for _, part := range halves(s.reasoning) {
			if dialect == "openrouter" {
				delta(obj{"reasoning": part, "reasoning_details": []obj{{"type": "reasoning.text", "text": part, "index": 0}}})
			} else {
				delta(obj{"reasoning_content": part, "content": nil})
			}
		}
		if dialect == "openrouter" && s.reasoning != "" {
			delta(obj{"reasoning_details": []obj{{"type": "reasoning.text", "signature": signature, "index": 0}}})
		}
		for _, part := range halves(s.text) {
			delta(obj{"content": part})
		}
		for i, c := range s.calls {
			delta(obj{"tool_calls": []obj{{"index": i, "id": c.id, "function": obj{"name": c.name, "arguments": ""}}}})
			for _, part := range halves(c.arguments) {
				delta(obj{"tool_calls": []obj{{"index": i, "function": obj{"arguments": part}}}})
			}
		}
		if s.unfinished {
			return
		}
		finish := "stop" // whether or not there are calls
		if s.cutOff {
			finish = "length"
		}
		send(obj{"choices": []obj{{"delta": obj{}, "finish_reason": finish}}})
		if s.failure != "" {
			fmt.Fprintf(w, ": comment\n\ndata: {\"error\":%s}\n\n", s.failure)
		}
		usage := obj{"prompt_tokens": usedInput, "completion_tokens": usedOutput, "prompt_tokens_details": obj{"cached_tokens": usedCached}}
		if dialect == "deepseek" {
			usage["prompt_tokens_details"], usage["prompt_cache_hit_tokens"] = nil, usedCached
		}
		send(obj{"choices": []obj{}, "usage": usage})
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func checkOllama(_ *fake, _ *http.Request, body node) error {
	r := &rules{}
	r.need(body.has("options", "num_ctx"), "without num_ctx the window is 4,096")
	r.need(body.at("truncate").v == false, "old messages would be dropped")
	for _, t := range body.list("tools") {
		r.tool(t.str("function", "name"), t.at("function", "parameters"))
		r.need(!strings.Contains(t.String(), `"$ref"`) && !strings.Contains(t.String(), `"oneOf"`), "$ref and oneOf are ignored")
	}
	p := pairing{rules: r}
	for _, m := range body.list("messages") {
		if m.str("role") == "tool" {
			p.result(m.str("tool_call_id"))
			continue
		}
		p.settled()
		for _, c := range m.list("tool_calls") {
			p.call(c.str("id"))
			_, ok := c.at("function", "arguments").v.(obj)
			r.need(ok, "arguments must be an object")
		}
	}
	p.settled()
	return r.err
}

func writeOllama(w io.Writer, s script) {
	send := func(m obj) { fmt.Fprintln(w, encode(obj{"message": m, "done": false})) }
	for _, part := range halves(s.reasoning) {
		send(obj{"thinking": part})
	}
	for _, part := range halves(s.text) {
		send(obj{"content": part})
	}
	for _, c := range s.calls {
		send(obj{"tool_calls": []obj{{"id": c.id, "function": obj{"name": c.name, "arguments": parse(c.arguments).v}}}})
	}
	switch {
	case s.unfinished:
		send(obj{})
	case s.failure != "":
		fmt.Fprintln(w, encode(obj{"error": parse(s.failure).str("message")}))
	default:
		reason := map[bool]string{false: "stop", true: "length"}[s.cutOff]
		fmt.Fprintln(w, encode(obj{"done": true, "done_reason": reason, "prompt_eval_count": usedInput, "eval_count": usedOutput}))
	}
}

// ollamaFacts is an Ollama whose model was trained for 128,000 tokens and is
// loaded with 4,096. Its newest models are of no use to an agent.
func ollamaFacts(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	switch model := parse(string(data)).str("model"); {
	case r.URL.Path == "/api/tags":
		fmt.Fprint(w, `{"models":[{"name":"far:cloud","remote_host":"https://ollama.example"},{"name":"chatty:1b"},{"name":"small:7b"}]}`)
	case r.URL.Path == "/api/ps":
		fmt.Fprint(w, `{"models":[{"name":"chatty:1b","context_length":65536},{"name":"small:7b","context_length":4096}]}`)
	case r.URL.Path != "/api/show":
		http.NotFound(w, r)
	case model == "chatty:1b":
		fmt.Fprint(w, `{"capabilities":["completion"]}`)
	default:
		fmt.Fprint(w, `{"capabilities":["completion","tools","vision","thinking"],"model_info":{"general.architecture":"x","x.context_length":128000}}`)
	}
}
