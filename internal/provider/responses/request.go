// Package responses is the adapter for OpenAI's Responses API, the only one
// through which its current models call tools.
package responses

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	openai "github.com/sashabaranov/go-openai"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// Adapter implements wire.Adapter.
type Adapter struct {
	wire.Endpoint
	// noSummaries is set once the account has been refused summaries of reasoning.
	noSummaries atomic.Bool
}

// Stream implements wire.Adapter.
func (a *Adapter) Stream(ctx context.Context, req llm.Request, draft *wire.Draft) error {
	body, err := wire.Encode(a.request(req))
	if err != nil {
		return err
	}
	stream, err := a.OpenAI().CreateResponseStream(wire.WithBody(ctx, body), openai.CreateResponseRequest{})
	if f, ok := errors.AsType[*wire.Failure](err); ok && strings.Contains(f.Error(), "reasoning summaries") && !a.noSummaries.Swap(true) {
		f.Class.Retry = true // only verified organisations get them, and the next request does without
	}
	if err != nil {
		return err
	}
	defer stream.Close()
	r := reader{draft: draft, calls: map[int]*wire.Call{}}
	return wire.Decode(stream.RecvRaw, r.event)
}

type request struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
	// Store is false, or the service would keep the conversation for a month.
	Store        bool                      `json:"store"`
	Include      []openai.ResponseInclude  `json:"include,omitempty"`
	Reasoning    *openai.ResponseReasoning `json:"reasoning,omitempty"`
	MaxOutput    int                       `json:"max_output_tokens,omitempty"`
	Instructions string                    `json:"instructions,omitempty"`
	Tools        []tool                    `json:"tools,omitempty"`
	Input        []any                     `json:"input"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is false; left out, it would make every property required.
	Strict bool `json:"strict"`
}

// identity is what is kept of a message or a call, besides its content.
type identity struct {
	ID    string `json:"id,omitempty"`
	Phase string `json:"phase,omitempty"`
}

type sentMessage struct {
	identity
	Type    string `json:"type"`
	Role    string `json:"role"`
	Status  string `json:"status,omitempty"`
	Content any    `json:"content"`
}

type outputText struct {
	Type        string `json:"type"`
	Text        string `json:"text"`
	Annotations [0]any `json:"annotations"`
}

type sentCall struct {
	identity
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func (a *Adapter) request(req llm.Request) request {
	r := request{Model: a.Model, Stream: true, Instructions: req.System}
	if req.MaxOutput > 0 {
		r.MaxOutput = max(req.MaxOutput, 16) // the least that the service takes
	}
	if wire.OpenAIReasons(a.Model) {
		r.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
		r.Reasoning = &openai.ResponseReasoning{Effort: a.effort(req.Effort)}
		if !a.noSummaries.Load() {
			r.Reasoning.Summary = "auto"
		}
	}
	for _, t := range req.Tools {
		r.Tools = append(r.Tools, tool{Type: "function", Name: t.Name, Description: t.Description, Parameters: t.Schema})
	}
	for _, m := range req.Messages {
		switch m.Role {
		case llm.Assistant:
			r.Input = append(r.Input, a.items(m)...)
		case llm.Tool:
			r.Input = append(r.Input, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: wire.Portable(m.CallID), Output: content(m)})
		default:
			r.Input = append(r.Input, sentMessage{Type: "message", Role: "user", Content: content(m)})
		}
	}
	return r
}

// effort turns "off" into the least that the model allows.
func (a *Adapter) effort(level string) string {
	if level != "off" {
		return level
	}
	for _, family := range []string{openai.GPT6Sol, openai.GPT6Luna, "gpt-5.6"} {
		if strings.HasPrefix(a.Model, family) {
			return openai.ReasoningEffortNone
		}
	}
	return openai.ReasoningEffortLow
}

// content is a string, or a list of parts when there are images.
func content(m llm.Message) any {
	if len(m.Images) == 0 {
		return m.Content()
	}
	parts := []any{openai.ResponseInputText{Type: "input_text", Text: wire.Content(m)}}
	for _, img := range m.Images {
		parts = append(parts, openai.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: wire.DataURL(img)})
	}
	return parts
}

func (a *Adapter) items(m llm.Message) (items []any) {
	parts := a.Parts(m)
	// Reasoning is refused without the item that follows it.
	for len(parts) > 0 && parts[len(parts)-1].Kind == wire.OpaquePart {
		parts = parts[:len(parts)-1]
	}
	// An id ties an item to its reasoning, and is refused without that.
	reasoned := slices.ContainsFunc(parts, func(p wire.Part) bool { return p.Kind == wire.OpaquePart })
	for _, part := range parts {
		if part.Kind == wire.OpaquePart {
			items = append(items, part.Data)
			continue
		}
		var id identity
		if json.Unmarshal(part.Data, &id) != nil || !reasoned {
			id.ID = ""
		}
		switch call := part.Call; {
		case part.Kind == wire.CallPart:
			items = append(items, sentCall{id, "function_call", wire.Portable(call.ID), wire.Portable(call.Name), string(call.Arguments)})
		case id.ID == "":
			items = append(items, sentMessage{id, "message", "assistant", "", part.Text})
		default:
			items = append(items, sentMessage{id, "message", "assistant", "completed", []outputText{{Type: "output_text", Text: part.Text}}})
		}
	}
	return items
}
