package chat

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// sdkMessage is go-openai's message without its encoder, which leaves out empty
// content and empty reasoning. Servers refuse a message that lacks them.
type sdkMessage openai.ChatCompletionMessage

type message struct {
	sdkMessage
	// Content is a string or a list of parts. It replaces MultiContent too.
	Content          any             `json:"content"`
	MultiContent     struct{}        `json:",omitzero"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls        []sentCall      `json:"tool_calls,omitempty"`
}

func newMessage(role string, content any) message {
	return message{sdkMessage: sdkMessage{Role: role}, Content: content}
}

type sentCall struct {
	openai.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// reasoningState is what is stored of a reply's reasoning, as its [wire.OpaquePart].
type reasoningState struct {
	// Echo is set if the server sent reasoning_content, and so expects it back.
	Echo    bool            `json:"echo,omitempty"`
	Details json.RawMessage `json:"details,omitempty"`
}

func (a Adapter) messages(req llm.Request) []message {
	out := make([]message, 0, len(req.Messages)+1)
	history := withResultImages(req.Messages)
	switch {
	case req.System == "":
	case a.Quirks.Has(quirk.NoSystemRole):
		history = slices.Insert(history, 0, llm.Message{Role: llm.User, Text: req.System})
	default:
		out = append(out, newMessage(openai.ChatMessageRoleSystem, req.System))
	}
	if a.Quirks.Has(quirk.Alternate) || a.Quirks.Has(quirk.NoSystemRole) {
		history = alternating(history)
	}
	for _, m := range history {
		switch m.Role {
		case llm.Assistant:
			out = append(out, a.assistant(m))
		case llm.Tool:
			out = append(out, a.result(m))
		default:
			out = append(out, a.user(m))
		}
	}
	return out
}

// withResultImages adds a user message with the pictures after each run of tool
// results, since a result holds only text.
func withResultImages(msgs []llm.Message) []llm.Message {
	out := make([]llm.Message, 0, len(msgs)+1)
	for turn := range wire.Turns(msgs) {
		out = append(out, turn...)
		if images, ok := wire.ResultImages(turn); ok && turn[0].Role == llm.Tool {
			out = append(out, images)
		}
	}
	return out
}

// alternating joins a user's messages that follow each other, and puts a short
// message wherever else the roles do not take turns.
func alternating(msgs []llm.Message) []llm.Message {
	out := make([]llm.Message, 0, len(msgs))
	last := llm.Assistant // so that a user's message comes first
	for _, m := range msgs {
		switch {
		case m.Role == llm.User && last == llm.User:
			earlier := out[len(out)-1]
			m = llm.Message{Role: llm.User, Text: earlier.Content(), Note: m.Content(), Images: slices.Concat(earlier.Images, m.Images)}
			out = out[:len(out)-1]
		case m.Role == llm.User && last == llm.Tool:
			out = append(out, llm.Message{Role: llm.Assistant, Text: "I have the results."})
		case m.Role == llm.Assistant && last == llm.Assistant:
			out = append(out, llm.Message{Role: llm.User, Text: "Go on."})
		}
		out, last = append(out, m), m.Role
	}
	return out
}

func (a Adapter) content(m llm.Message) string {
	if a.Quirks.Has(quirk.NoEmptyContent) {
		return wire.NonBlankText(m)
	}
	return m.Content()
}

func (a Adapter) user(m llm.Message) message {
	if len(m.Images) == 0 {
		return newMessage(openai.ChatMessageRoleUser, a.content(m))
	}
	parts := []openai.ChatMessagePart{{Type: openai.ChatMessagePartTypeText, Text: wire.NonBlankText(m)}}
	for _, img := range m.Images {
		parts = append(parts, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: wire.DataURL(img)},
		})
	}
	return newMessage(openai.ChatMessageRoleUser, parts)
}

func (a Adapter) result(m llm.Message) message {
	out := newMessage(openai.ChatMessageRoleTool, a.content(m))
	if out.ToolCallID = a.callID(m.CallID); a.Quirks.Has(quirk.NamedResults) {
		out.Name = wire.Portable(m.Name)
	}
	return out
}

func (a Adapter) callID(id string) string {
	const length = 9
	if !a.Quirks.Has(quirk.ShortIDs) || len(id) == length && wire.Portable(id) == id && !strings.ContainsAny(id, "_-") {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return base32.StdEncoding.EncodeToString(sum[:])[:length]
}

func (a Adapter) assistant(m llm.Message) message {
	out := newMessage(openai.ChatMessageRoleAssistant, a.content(m))
	if a.Quirks.Has(quirk.NoEmptyContent) && len(m.Calls) > 0 && strings.TrimSpace(m.Content()) == "" {
		out.Content = nil
	}
	var t reasoningState
	for _, part := range a.Parts(m) {
		switch part.Kind {
		case wire.OpaquePart:
			_ = json.Unmarshal(part.Data, &t) // damaged state is as good as none
		case wire.CallPart:
			quirk.Drop(a.Quirks, "extra_content", &part.Data)
			out.ToolCalls = append(out.ToolCalls, sentCall{Extra: part.Data, ToolCall: openai.ToolCall{
				ID: a.callID(part.Call.ID), Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: wire.Portable(part.Call.Name), Arguments: string(part.Call.Arguments)},
			}})
		}
	}
	out.ReasoningDetails = t.Details
	if blank := a.Quirks.Has(quirk.BlankReasoning); t.Echo || blank || a.Quirks.Has(quirk.EchoReasoning) {
		if m.Model != a.ID {
			m.Reasoning = "" // the field is required even for another model's message
		}
		if blank && m.Reasoning == "" {
			m.Reasoning = " "
		}
		out.ReasoningContent = &m.Reasoning
	}
	quirk.Drop(a.Quirks, "reasoning_content", &out.ReasoningContent)
	quirk.Drop(a.Quirks, "reasoning_details", &out.ReasoningDetails)
	return out
}
