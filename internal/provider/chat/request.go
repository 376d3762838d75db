// Package chat is the adapter for Chat Completions: DeepSeek, OpenRouter, and
// any compatible server.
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
	body, err := wire.Encode(a.request(req))
	if err != nil {
		return err
	}
	stream, err := a.OpenAI().CreateChatCompletionStream(wire.WithBody(ctx, body), openai.ChatCompletionRequest{})
	if err != nil {
		return err
	}
	defer stream.Close()
	r := reader{draft: draft}
	if err := wire.Decode(stream.RecvRaw, r.chunk); err != nil {
		return err
	}
	return r.layOut()
}

type request struct {
	Model               string               `json:"model"`
	Stream              bool                 `json:"stream"`
	StreamOptions       openai.StreamOptions `json:"stream_options"`
	MaxTokens           int                  `json:"max_tokens,omitempty"`
	MaxCompletionTokens int                  `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string               `json:"reasoning_effort,omitempty"`
	Reasoning           *effort              `json:"reasoning,omitempty"`
	Thinking            *typed               `json:"thinking,omitempty"`
	CacheControl        *typed               `json:"cache_control,omitempty"`
	Tools               []Tool               `json:"tools,omitempty"`
	Messages            []message            `json:"messages"`
}

type effort struct {
	Effort string `json:"effort"`
}

type typed struct {
	Type string `json:"type"`
}

// Tool is a declared tool. Ollama's own protocol has the same shape.
type Tool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

// Declare returns specs as Tools.
func Declare(specs []llm.ToolSpec) []Tool {
	tools := make([]Tool, len(specs))
	for i, spec := range specs {
		t := &tools[i]
		t.Type, t.Function.Name, t.Function.Description, t.Function.Parameters = "function", spec.Name, spec.Description, spec.Schema
	}
	return tools
}

type message struct {
	Role string `json:"role"`
	// Content is a string or a list of parts. It is never null or left out.
	Content          any             `json:"content"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []sentCall      `json:"tool_calls,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
}

type sentCall struct {
	ID       string              `json:"id"`
	Type     string              `json:"type"`
	Function openai.FunctionCall `json:"function"`
	Extra    json.RawMessage     `json:"extra_content,omitempty"`
}

// thought is the opaque part of a reply.
type thought struct {
	// Echo is set when the server used reasoning_content, which it then wants back.
	Echo    bool            `json:"echo,omitempty"`
	Details json.RawMessage `json:"details,omitempty"`
}

func (a Adapter) request(req llm.Request) request {
	r := request{
		Model: a.Model, Stream: true, StreamOptions: openai.StreamOptions{IncludeUsage: true},
		MaxTokens: req.MaxOutput, Tools: Declare(req.Tools), Messages: a.messages(req),
	}
	if wire.OpenAIReasons(a.Model) {
		r.MaxTokens, r.MaxCompletionTokens = 0, req.MaxOutput
	}
	level := req.Effort
	if level == "off" {
		level = "none"
	}
	switch {
	case level == "":
	case a.Dialect == OpenRouter:
		r.Reasoning = &effort{level}
	case a.Dialect == DeepSeek && level == "none":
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
		out = append(out, message{Role: "system", Content: req.System})
	}
	for rest := req.Messages; len(rest) > 0; {
		results := wire.Results(rest)
		for _, m := range results {
			out = append(out, message{Role: "tool", ToolCallID: m.CallID, Content: m.Content()})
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
		return message{Role: "user", Content: m.Content()}
	}
	parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: wire.Content(m)}}
	for _, img := range m.Images {
		parts = append(parts, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: wire.DataURL(img)},
		})
	}
	return message{Role: "user", Content: parts}
}

func (a Adapter) assistant(m llm.Message) message {
	out := message{Role: "assistant", Content: m.Content()}
	var t thought
	for _, part := range a.Parts(m) {
		switch part.Kind {
		case wire.OpaquePart:
			_ = json.Unmarshal(part.Data, &t) // damaged state is as good as none
		case wire.CallPart:
			out.ToolCalls = append(out.ToolCalls, sentCall{
				ID: part.Call.ID, Type: "function", Extra: part.Data,
				Function: openai.FunctionCall{Name: wire.Portable(part.Call.Name), Arguments: string(part.Call.Arguments)},
			})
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
