package provider

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

func sendEvent(w io.Writer, kind string, fields obj) {
	fields["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s  \n\n", kind, encode(fields))
}

func checkResponses(_ *fake, _ *http.Request, body node) error {
	r := &rules{}
	r.need(body.at("store").v == false, "the conversation would be stored")
	r.forbid(body, "max_tokens", "max_completion_tokens", "temperature", "top_p", "messages")
	r.need(body.str("model") != "gpt-6.1-sol" || body.str("reasoning", "effort") != "none", "this model always reasons")
	r.need(body.has("reasoning") == strings.Contains(body.at("include").String(), "reasoning.encrypted_content"), "reasoning could not be replayed")
	for _, t := range body.list("tools") {
		r.need(t.at("strict").v == false, "strict must be false, or every property is required")
		r.tool(t.str("name"), t.at("parameters"))
	}
	p, items, reasoned := pairing{rules: r}, body.list("input"), false
	for i, it := range items {
		r.need(!it.has("id") || reasoned || it.str("type") == "reasoning", "%s came without its reasoning item", it.str("id"))
		switch it.str("type") {
		case "reasoning":
			reasoned = true
			r.need(it.str("encrypted_content") == signature, "encrypted content could not be verified")
			r.need(i+1 < len(items) && items[i+1].has("id"), "reasoning came without its required following item")
		case "function_call":
			p.call(it.str("call_id"))
			r.need(portable.MatchString(it.str("call_id")) && portable.MatchString(it.str("name")), "call id or name")
			r.need(json.Valid([]byte(it.str("arguments"))), "arguments are not JSON")
		case "function_call_output":
			p.result(it.str("call_id"))
			reasoned = false
			r.need(it.has("output"), "output is missing")
		default:
			p.settled()
			r.need(!it.has("id") || it.str("phase") == "commentary", "phase was dropped")
		}
	}
	p.settled()
	return r.err
}

func writeResponses(w io.Writer, s script) {
	index := 0
	item := func(added obj, deltaType, content string, done obj) {
		sendEvent(w, "response.output_item.added", obj{"output_index": index, "item": added})
		for _, part := range halves(content) {
			sendEvent(w, deltaType, obj{"output_index": index, "delta": part})
		}
		for key, value := range done {
			added[key] = value
		}
		sendEvent(w, "response.output_item.done", obj{"output_index": index, "item": added})
		index++
	}
	sendEvent(w, "response.created", obj{"response": obj{"error": nil, "usage": nil, "incomplete_details": nil}})
	if s.reasoning != "" {
		item(obj{"type": "reasoning", "id": "rs_1", "encrypted_content": "provisional"}, "response.reasoning_summary_text.delta", s.reasoning,
			obj{"encrypted_content": signature, "summary": []obj{{"type": "summary_text", "text": s.reasoning}}})
	}
	if s.text != "" {
		item(obj{"type": "message", "id": "msg_1"}, "response.output_text.delta", s.text,
			obj{"phase": "commentary", "content": []obj{{"type": "output_text", "text": s.text}}})
	}
	for _, c := range s.calls {
		item(obj{"type": "function_call", "id": "fc_" + c.id, "call_id": c.id, "name": c.name}, "response.function_call_arguments.delta", c.arguments,
			obj{"arguments": c.arguments})
	}
	usage := obj{"input_tokens": usedInput, "output_tokens": usedOutput, "input_tokens_details": obj{"cached_tokens": usedCached}}
	switch {
	case s.unfinished:
	case s.failure != "":
		sendEvent(w, "response.failed", obj{"response": obj{"error": parse(s.failure).v}})
	case s.cutOff:
		sendEvent(w, "response.incomplete", obj{"response": obj{"usage": usage, "incomplete_details": obj{"reason": "max_output_tokens"}}})
	default:
		sendEvent(w, "response.completed", obj{"response": obj{"usage": usage}})
	}
}

func checkAnthropic(f *fake, req *http.Request, body node) error {
	r := &rules{}
	r.need(req.Header.Get("Anthropic-Version") == "2026-10-21", "API version")
	r.need(body.has("max_tokens"), "max_tokens is required")
	r.forbid(body, "temperature", "top_p", "top_k", "tool_choice")
	if strings.HasSuffix(body.str("model"), "-5-5") {
		r.need(body.str("thinking", "type") == "adaptive" && body.has("thinking", "display"), "thinking is always on, and empty without a display")
	}
	r.need(body.has("thinking", "block_binding") == (req.Header.Get("Anthropic-Beta") == "thinking-binding-controls-2026-08-01"), "block_binding needs its beta")
	marks := strings.Count(body.String(), `"cache_control"`)
	r.need(1 <= marks && marks <= 4, "%d cache marks", marks)
	for _, t := range body.list("tools") {
		r.tool(t.str("name"), t.at("input_schema"))
		r.forbid(t, "strict")
	}
	p, msgs := pairing{rules: r}, body.list("messages")
	r.need(msgs[len(msgs)-1].str("role") == "user", "the conversation must end with a user message")
	// history covers all that thinking in the next message is bound to.
	history := sha256.Sum256(fmt.Append(nil, body.at("system"), body.at("tools")))
	for _, m := range msgs {
		blocks := m.list("content")
		r.need(len(blocks) > 0, "a message is empty")
		for j, b := range blocks {
			if b.str("type") == "tool_result" {
				p.result(b.str("tool_use_id"))
				r.need(strings.TrimSpace(b.str("content", 0, "text")) != "", "a text block is blank")
				continue
			}
			if m.str("role") == "user" || j == 0 {
				p.settled()
			}
			switch b.str("type") {
			case "text":
				r.need(strings.TrimSpace(b.str("text")) != "", "a text block is blank")
			case "tool_use":
				p.call(b.str("id"))
				_, object := b.at("input").v.(obj)
				r.need(object && portable.MatchString(b.str("id")), "tool_use id or input")
			case "thinking":
				r.need(b.str("signature") == signature && b.has("thinking") && j < len(blocks)-1, "invalid thinking block")
				r.need(f.histories[history], "the thinking block is bound to a different conversation")
			}
		}
		if m.str("role") == "user" {
			p.settled()
		}
		history = sha256.Sum256(fmt.Append(history[:], m))
	}
	if f.histories == nil {
		f.histories = map[[sha256.Size]byte]bool{}
	}
	f.histories[history] = true
	return r.err
}

func writeAnthropic(w io.Writer, s script) {
	index := 0
	block := func(start obj, deltaType, field, content string) {
		sendEvent(w, "content_block_start", obj{"index": index, "content_block": start})
		sendEvent(w, "ping", obj{})
		for _, part := range halves(content) {
			sendEvent(w, "content_block_delta", obj{"index": index, "delta": obj{"type": deltaType, field: part}})
		}
		if field == "thinking" {
			sendEvent(w, "content_block_delta", obj{"index": index, "delta": obj{"type": "signature_delta", "signature": signature}})
		}
		sendEvent(w, "content_block_stop", obj{"index": index})
		index++
	}
	sendEvent(w, "message_start", obj{"message": obj{"usage": obj{
		"input_tokens": usedInput - usedCached - 100, "cache_creation_input_tokens": 100, "cache_read_input_tokens": usedCached, "output_tokens": 1,
	}}})
	if s.reasoning != "" {
		block(obj{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", s.reasoning)
	}
	block(obj{"type": "text", "text": ""}, "text_delta", "text", s.text)
	for _, c := range s.calls {
		block(obj{"type": "tool_use", "id": c.id, "name": c.name, "input": obj{}}, "input_json_delta", "partial_json", c.arguments)
	}
	switch {
	case s.unfinished:
	case s.failure != "":
		sendEvent(w, "error", obj{"error": parse(s.failure).v})
	default:
		reason := map[bool]string{false: "end_turn", true: "max_tokens"}[s.cutOff]
		sendEvent(w, "message_delta", obj{"delta": obj{"stop_reason": reason}, "usage": obj{"output_tokens": usedOutput, "input_tokens": nil}})
		sendEvent(w, "message_stop", obj{})
	}
}

func checkGemini(_ *fake, req *http.Request, body node) error {
	r := &rules{}
	r.need(req.URL.RawQuery == "alt=sse", "query %q", req.URL.RawQuery)
	tools := body.list("tools", 0, "functionDeclarations")
	r.need(len(tools) <= 512, "more than 512 tools")
	for _, t := range tools {
		r.forbid(t, "parameters")
		r.tool(t.str("name"), t.at("parametersJsonSchema"))
		for _, word := range []string{"$schema", "$ref", "const", "format", "exclusiveMinimum"} {
			r.need(!strings.Contains(t.String(), `"`+word+`":`), "%s is not supported", word)
		}
	}
	skip := base64.StdEncoding.EncodeToString([]byte("skip_thought_signature_validator"))
	var calls []string
	for _, turn := range body.list("contents") {
		var made, answered []string
		r.need(len(turn.list("parts")) > 0, "a turn has no parts")
		for _, p := range turn.list("parts") {
			sig := p.str("thoughtSignature")
			r.need(sig == "" || sig == signature || sig == skip, "corrupted thought signature")
			if call := p.at("functionCall"); call.v != nil {
				r.need((sig != "") == (len(made) == 0), "the first call of a step, and no other, is signed")
				made = append(made, call.str("id")+"/"+call.str("name"))
			}
			if response := p.at("functionResponse"); response.v != nil {
				r.need(response.has("response", "output") || response.has("response", "error"), "a response is an object")
				answered = append(answered, response.str("id")+"/"+response.str("name"))
			}
		}
		r.need(slices.Equal(calls, answered), "calls %v got responses %v", calls, answered)
		calls = made
	}
	r.need(len(calls) == 0, "calls %v have no response", calls)
	return r.err
}

func writeGemini(w io.Writer, s script) {
	send := func(part obj, finish string, output int) {
		fmt.Fprintf(w, "data: %s\r\n\r\n: comment\r\n\r\n", encode(obj{
			"candidates":    []obj{{"content": obj{"role": "model", "parts": []obj{part}}, "finishReason": finish}},
			"usageMetadata": obj{"promptTokenCount": usedInput, "cachedContentTokenCount": usedCached, "candidatesTokenCount": output - 20, "thoughtsTokenCount": 20},
		}))
	}
	for _, part := range halves(s.reasoning) {
		send(obj{"text": part, "thought": true}, "", 20)
	}
	for _, part := range halves(s.text) {
		send(obj{"text": part}, "", 30)
	}
	last, finish := obj{"text": ""}, map[bool]string{false: "STOP", true: "MAX_TOKENS"}[s.cutOff]
	for i, c := range s.calls {
		part := obj{"functionCall": obj{"id": c.id, "name": c.name, "args": parse(c.arguments).v}}
		if i == 0 {
			part["thoughtSignature"] = signature
		}
		send(part, "", 40)
	}
	if len(s.calls) == 0 {
		last["thoughtSignature"] = signature
	}
	switch {
	case s.unfinished:
	case s.failure != "":
		fmt.Fprintf(w, "data: {\"error\":%s}\r\n\r\n", s.failure)
	default:
		send(last, finish, usedOutput)
	}
}
