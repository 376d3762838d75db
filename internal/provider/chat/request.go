// Package chat is the adapter for Chat Completions: DeepSeek, OpenRouter, and
// any compatible server.
//
// Requests and chunks are go-openai's types. Each is embedded in a type that
// declares only what other servers add to it or spell differently.
package chat

import (
	"context"
	"encoding/json"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// Dialect names a service's departures from the common protocol.
type Dialect int

// The dialects.
const (
	Plain Dialect = iota
	DeepSeek
	OpenRouter
)

// Adapter implements wire.Adapter.
type Adapter struct {
	wire.Endpoint
	Dialect Dialect
}

// Stream implements wire.Adapter.
func (a Adapter) Stream(ctx context.Context, req llm.Request, draft *wire.Draft) error {
	r := reader{draft: draft}
	post := wire.Request{Path: "/chat/completions", Header: wire.Bearer(a.Key), Body: a.request(req)}
	if err := wire.Stream(ctx, a.Endpoint, post, draft, r.chunk); err != nil {
		return err
	}
	return r.layOut()
}

type request struct {
	openai.ChatCompletionRequest
	Reasoning    *effort   `json:"reasoning,omitempty"`
	Thinking     *typed    `json:"thinking,omitempty"`
	CacheControl *typed    `json:"cache_control,omitempty"`
	Tools        []Tool    `json:"tools,omitempty"`
	Messages     []message `json:"messages"`
}

type effort struct {
	Effort string `json:"effort"`
}

type typed struct {
	Type string `json:"type"`
}

// Tool is a declared tool. Ollama's own protocol has the same shape. It is
// go-openai's type without its encoder, which escapes HTML.
type Tool openai.Tool

// Declare returns specs as Tools.
func Declare(specs []llm.ToolSpec) []Tool {
	tools := make([]Tool, len(specs))
	for i, spec := range specs {
		tools[i] = Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: spec.Name, Description: spec.Description, Parameters: spec.Schema},
		}
	}
	return tools
}

// standard is go-openai's message without its encoder, which leaves out empty
// content and empty reasoning. Servers refuse a message that lacks them.
type standard openai.ChatCompletionMessage

type message struct {
	standard
	// Content is a string or a list of parts. It replaces MultiContent too.
	Content          any             `json:"content"`
	MultiContent     struct{}        `json:",omitzero"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []sentCall      `json:"tool_calls,omitempty"`
}

func newMessage(role string, content any) message {
	return message{standard: standard{Role: role}, Content: content}
}

type sentCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// thought is the opaque part of a reply.
type thought struct {
	// Echo is set when the server used reasoning_content, which it then wants back.
	Echo    bool            `json:"echo,omitempty"`
	Details json.RawMessage `json:"details,omitempty"`
}

func (a Adapter) request(req llm.Request) request {
	r := request{Tools: Declare(req.Tools), Messages: a.messages(req), ChatCompletionRequest: openai.ChatCompletionRequest{
		Model: a.Model, Stream: true, StreamOptions: &openai.StreamOptions{IncludeUsage: true}, MaxTokens: req.MaxOutput,
	}}
	if wire.OpenAIReasons(a.Model) {
		r.MaxTokens, r.MaxCompletionTokens = 0, req.MaxOutput
	}
	level := req.Effort
	if level == "off" {
		level = openai.ReasoningEffortNone
	}
	switch {
	case level == "":
	case a.Dialect == OpenRouter:
		r.Reasoning = &effort{level}
	case a.Dialect == DeepSeek && level == openai.ReasoningEffortNone:
		r.Thinking = &typed{"disabled"}
	default:
		r.ReasoningEffort = level
	}
	if a.Dialect == OpenRouter && strings.HasPrefix(a.Model, "anthropic/") {
		r.CacheControl = &typed{"ephemeral"} // Claude caches only when asked
	}
	return r
}

func (a Adapter) messages(req llm.Request) []message {
	out := make([]message, 0, len(req.Messages)+1)
	if req.System != "" {
		out = append(out, newMessage(openai.ChatMessageRoleSystem, req.System))
	}
	for rest := req.Messages; len(rest) > 0; {
		results := wire.Results(rest)
		for _, m := range results {
			out = append(out, message{standard: standard{Role: openai.ChatMessageRoleTool, ToolCallID: m.CallID}, Content: m.Content()})
		}
		if images, ok := wire.ResultImages(results); ok {
			out = append(out, user(images))
		}
		switch m := rest[0]; m.Role {
		case llm.Assistant:
			out = append(out, a.assistant(m))
		case llm.User:
			out = append(out, user(m))
		}
		rest = rest[max(len(results), 1):]
	}
	return out
}

func user(m llm.Message) message {
	if len(m.Images) == 0 {
		return newMessage(openai.ChatMessageRoleUser, m.Content())
	}
	parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: wire.Content(m)}}
	for _, img := range m.Images {
		parts = append(parts, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: wire.DataURL(img)},
		})
	}
	return newMessage(openai.ChatMessageRoleUser, parts)
}

func (a Adapter) assistant(m llm.Message) message {
	out := newMessage(openai.ChatMessageRoleAssistant, m.Content())
	var t thought
	for _, part := range a.Parts(m) {
		switch part.Kind {
		case wire.OpaquePart:
			_ = json.Unmarshal(part.Data, &t) // damaged state is as good as none
		case wire.CallPart:
			out.ToolCalls = append(out.ToolCalls, sentCall{Extra: part.Data, ToolCall: openai.ToolCall{
				ID: part.Call.ID, Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: wire.Portable(part.Call.Name), Arguments: string(part.Call.Arguments)},
			}})
		}
	}
	out.ReasoningDetails = t.Details
	switch {
	case t.Echo:
		out.ReasoningContent = new(m.Reasoning)
	case a.Dialect == DeepSeek && len(m.Calls) > 0:
		out.ReasoningContent = new("") // the field is required even for another model's calls
	}
	return out
}
