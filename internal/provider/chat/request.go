// Package chat is the adapter for Chat Completions: DeepSeek, OpenRouter, and
// any compatible server.
//
// Requests and chunks are go-openai's types. Each is embedded in a type that
// declares only what other servers add to it or spell differently.
package chat

import (
	"context"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// Adapter implements wire.Adapter.
type Adapter struct{ wire.Endpoint }

// Stream implements wire.Adapter.
func (a Adapter) Stream(ctx context.Context, req llm.Request, draft *wire.Draft) error {
	r := reader{draft: draft}
	if err := wire.Stream(ctx, a.Endpoint, a.Request(req), draft, r.chunk); err != nil {
		return err
	}
	return r.recordLayout()
}

type request struct {
	openai.ChatCompletionRequest
	Reasoning    *effort    `json:"reasoning,omitempty"`
	Thinking     *typeField `json:"thinking,omitempty"`
	CacheControl *typeField `json:"cache_control,omitempty"`
	Tools        []Tool     `json:"tools,omitempty"`
	Messages     []message  `json:"messages"`
}

type effort struct {
	Effort string `json:"effort"`
}

type typeField struct {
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

// Request implements wire.Adapter.
func (a Adapter) Request(req llm.Request) wire.Request {
	r := request{Tools: Declare(req.Tools), Messages: a.messages(req), ChatCompletionRequest: openai.ChatCompletionRequest{
		Model: a.Model, Stream: true, StreamOptions: &openai.StreamOptions{IncludeUsage: true},
	}}
	if a.Quirks.Has(quirk.CompletionTokens) || wire.OpenAIReasons(a.Shape) && !a.Quirks.Has(quirk.PlainTokens) {
		r.MaxCompletionTokens = req.MaxOutput
	} else {
		r.MaxTokens = req.MaxOutput //nolint:staticcheck // OpenAI deprecates it, and most other servers know no other
	}
	level := req.Effort
	if level == "off" {
		if level = openai.ReasoningEffortNone; a.Quirks.Has(quirk.AlwaysReasons) {
			level = openai.ReasoningEffortLow
		}
	}
	switch {
	case level == "":
	case a.Quirks.Has(quirk.EffortObject):
		r.Reasoning = &effort{level}
	case a.Quirks.Has(quirk.ThinkingSwitch) && level == openai.ReasoningEffortNone:
		r.Thinking = &typeField{"disabled"}
	default:
		r.ReasoningEffort = level
	}
	if a.Quirks.Has(quirk.CacheClaude) && strings.HasPrefix(a.Model, "anthropic/") {
		r.CacheControl = &typeField{"ephemeral"}
	}
	quirk.Drop(a.Quirks, "stream_options", &r.StreamOptions)
	quirk.Drop(a.Quirks, "reasoning_effort", &r.ReasoningEffort)
	quirk.Drop(a.Quirks, "reasoning", &r.Reasoning)
	quirk.Drop(a.Quirks, "thinking", &r.Thinking)
	quirk.Drop(a.Quirks, "cache_control", &r.CacheControl)
	return wire.Request{Path: "/chat/completions", Header: wire.Bearer(a.Key), Body: r}
}
