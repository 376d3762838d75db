// Package responses is the adapter for OpenAI's Responses API, the only one
// through which its current models call tools.
package responses

import (
	"context"
	"encoding/json"
	"slices"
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
	r := reader{draft: draft, calls: map[int]*wire.Call{}}
	return wire.Stream(ctx, a.Endpoint, a.Request(req), draft, r.event)
}

// sdkRequest is go-openai's request without its encoder, which escapes HTML.
type sdkRequest openai.CreateResponseRequest

type request struct {
	sdkRequest
	Tools []tool `json:"tools,omitempty"`
}

type tool struct {
	Type openai.ToolType `json:"type"`
	openai.FunctionDefinition
	// Strict is false; left out, it would make every property required.
	Strict *bool `json:"strict,omitempty"`
}

// itemData is what is stored of a message or a call besides its content.
type itemData struct {
	ID    string `json:"id,omitempty"`
	Phase string `json:"phase,omitempty"`
}

type sentMessage struct {
	ID string `json:"id,omitempty"`
	openai.ResponseInputMessage
}

type outputText struct {
	Type        string `json:"type"`
	Text        string `json:"text"`
	Annotations [0]any `json:"annotations"`
}

// Request implements wire.Adapter.
func (a Adapter) Request(req llm.Request) wire.Request {
	// Store is false, or the service would keep the conversation for a month.
	r := request{sdkRequest: sdkRequest{Model: a.Model, Stream: true, Store: new(false), Instructions: req.System}}
	if req.MaxOutput > 0 {
		r.MaxOutputTokens = max(req.MaxOutput, 16) // the least that the service takes
	}
	if wire.OpenAIReasons(a.Shape) {
		r.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
		r.Reasoning = &openai.ResponseReasoning{Effort: a.effort(req.Effort), Summary: "auto"}
		quirk.Drop(a.Quirks, "summary", &r.Reasoning.Summary) // only verified organisations get them
	}
	strict := new(false)
	quirk.Drop(a.Quirks, "strict", &strict)
	quirk.Drop(a.Quirks, "reasoning", &r.Reasoning)
	quirk.Drop(a.Quirks, "include", &r.Include)
	quirk.Drop(a.Quirks, "store", &r.Store)
	for _, t := range req.Tools {
		r.Tools = append(r.Tools, tool{
			Type:               openai.ToolTypeFunction,
			Strict:             strict,
			FunctionDefinition: openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema},
		})
	}
	var input []any
	for _, m := range req.Messages {
		switch m.Role {
		case llm.Assistant:
			input = append(input, a.items(m)...)
		case llm.Tool:
			input = append(input, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: wire.Portable(m.CallID), Output: content(m)})
		default:
			input = append(input, openai.ResponseInputMessage{Type: "message", Role: "user", Content: content(m)})
		}
	}
	r.Input = input
	return wire.Request{Path: "/responses", Header: wire.Bearer(a.Key), Body: r}
}

// effort turns "off" into the least that the model allows.
func (a Adapter) effort(level string) string {
	if level != "off" {
		return level
	}
	for _, family := range []string{openai.GPT6Sol, openai.GPT6Luna, "gpt-5.6"} {
		if strings.HasPrefix(a.Shape, family) && !a.Quirks.Has(quirk.AlwaysReasons) {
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
	parts := []any{openai.ResponseInputText{Type: "input_text", Text: wire.NonBlankText(m)}}
	for _, img := range m.Images {
		parts = append(parts, openai.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: wire.DataURL(img)})
	}
	return parts
}

func (a Adapter) items(m llm.Message) (items []any) {
	parts := a.Parts(m)
	// The service refuses a reasoning item unless the item that followed it is sent too.
	for i := len(parts) - 1; i >= 0; i-- {
		if parts[i].Kind == wire.OpaquePart && (i == len(parts)-1 || parts[i+1].Data == nil) {
			parts = slices.Delete(parts, i, i+1)
		}
	}
	// An id ties an item to its reasoning, and is refused if that is not sent.
	reasoned := slices.ContainsFunc(parts, func(p wire.Part) bool { return p.Kind == wire.OpaquePart })
	for _, part := range parts {
		if part.Kind == wire.OpaquePart {
			items = append(items, part.Data)
			continue
		}
		var id itemData
		if json.Unmarshal(part.Data, &id) != nil || !reasoned {
			id.ID = ""
		}
		quirk.Drop(a.Quirks, "phase", &id.Phase)
		if call := part.Call; part.Kind == wire.CallPart {
			items = append(items, item{Phase: id.Phase, ResponseOutputItem: openai.ResponseOutputItem{
				ID: id.ID, Type: "function_call", CallID: wire.Portable(call.ID), Name: wire.Portable(call.Name), Arguments: string(call.Arguments),
			}})
			continue
		}
		message := openai.ResponseInputMessage{Type: "message", Role: "assistant", Phase: id.Phase, Content: part.Text}
		if id.ID != "" {
			message.Status, message.Content = "completed", []outputText{{Type: "output_text", Text: part.Text}}
		}
		items = append(items, sentMessage{id.ID, message})
	}
	return items
}
