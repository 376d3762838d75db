// Package anthropic is the adapter for Anthropic's Messages API.
//
// It speaks the protocol itself. The transport already does the SDK's share of
// the work, and linking the SDK would add about 8 MB to the program.
package anthropic

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// Adapter implements wire.Adapter.
type Adapter struct{ wire.Endpoint }

// Header is what every request to the service carries.
func Header(key string) http.Header {
	header := wire.Bearer(key)
	header.Set("Anthropic-Version", "2026-10-21")
	return header
}

// Stream implements wire.Adapter.
func (a Adapter) Stream(ctx context.Context, req llm.Request, draft *wire.Draft) error {
	r := reader{draft: draft}
	return wire.Stream(ctx, a.Endpoint, a.Request(req), draft, r.event)
}

// Request implements wire.Adapter.
func (a Adapter) Request(req llm.Request) wire.Request {
	header, body := Header(a.Key), a.body(req)
	if body.Thinking.Binding.OnMismatch != "" {
		header.Set("Anthropic-Beta", "thinking-binding-controls-2026-08-01")
	}
	if a.Quirks.Has(quirk.OldVersion) {
		header.Set("Anthropic-Version", "2023-06-01")
		header.Set("X-Api-Key", a.Key)
	}
	return wire.Request{Path: "/v1/messages", Header: header, Body: body}
}

type request struct {
	Model     string   `json:"model"`
	Stream    bool     `json:"stream"`
	MaxTokens int      `json:"max_tokens"`
	Thinking  thinking `json:"thinking,omitzero"`
	Output    struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
	// Cache puts a cache breakpoint at the end of the conversation, with no change
	// to any message.
	Cache    cacheMark `json:"cache_control,omitzero"`
	Tools    []tool    `json:"tools,omitempty"`
	System   []block   `json:"system,omitempty"`
	Messages []message `json:"messages"`
}

type thinking struct {
	Type    string `json:"type"`
	Display string `json:"display,omitempty"`
	Budget  int    `json:"budget_tokens,omitempty"`
	Binding struct {
		OnMismatch string `json:"prefix_mismatch_behavior"`
	} `json:"block_binding,omitzero"`
}

type cacheMark struct {
	Type string `json:"type"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
	// Eager streams the arguments. Otherwise a call that writes a large file would look
	// like a silent server.
	Eager bool `json:"eager_input_streaming,omitempty"`
}

type message struct {
	Role string `json:"role"`
	// Content holds blocks, and signed thinking as the raw JSON that it was.
	Content []any `json:"content"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Source    *imageSource    `json:"source,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
	Content   []any           `json:"content,omitempty"`
	Cache     cacheMark       `json:"cache_control,omitzero"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

func (a Adapter) body(req llm.Request) request {
	mark := cacheMark{"ephemeral"}
	quirk.Drop(a.Quirks, "cache_control", &mark)
	r := request{Model: a.Model, Stream: true, MaxTokens: req.MaxOutput, Cache: mark, Messages: a.messages(req.Messages)}
	if strings.TrimSpace(req.System) != "" {
		// This second breakpoint lets other conversations share the tools and the prompt.
		r.System = []block{{Type: "text", Text: req.System, Cache: mark}}
	}
	for _, t := range req.Tools {
		r.Tools = append(r.Tools, tool{t.Name, t.Description, t.Schema, !a.Quirks.Has(quirk.Omit("eager_input_streaming"))})
	}
	a.setThinking(&r, req.Effort)
	quirk.Drop(a.Quirks, "display", &r.Thinking.Display)
	quirk.Drop(a.Quirks, "block_binding", &r.Thinking.Binding)
	quirk.Drop(a.Quirks, "thinking", &r.Thinking)
	quirk.Drop(a.Quirks, "output_config", &r.Output)
	return r
}

func (a Adapter) setThinking(r *request, effort string) {
	switch generation := a.generation(); {
	case generation >= 50 || generation >= 46 && effort != "" && effort != "off":
		// Without a display, what the model says between calls arrives empty.
		r.Thinking = thinking{Type: "adaptive", Display: "summarized"}
		if r.Output.Effort = effort; effort == "off" {
			r.Output.Effort = "low" // thinking cannot be turned off
		}
		if a.bindsThinking() {
			// If history did change, lose the old thinking rather than the request.
			r.Thinking.Binding.OnMismatch = "drop_block"
		}
	case generation < 46:
		const leastBudget = 1024
		budget := min(map[string]int{"low": 2048, "medium": 8192, "high": 16384}[effort], r.MaxTokens/2)
		if budget >= leastBudget {
			r.Thinking = thinking{Type: "enabled", Budget: budget}
		}
	}
}

// generation is 55 for claude-opus-5-5, and 0 for a name with no version.
func (a Adapter) generation() int {
	if !strings.Contains(a.Shape, "claude") {
		return 0
	}
	generation, weight := 0, 10
	for word := range strings.FieldsFuncSeq(a.Shape, func(r rune) bool { return r == '-' || r == '.' }) {
		if n, err := strconv.Atoi(word); err == nil && n < 10 {
			generation, weight = generation+n*weight, weight/10
		}
	}
	return generation
}

// bindsThinking reports whether the model accepts replayed thinking only if the history
// before it is unchanged.
func (a Adapter) bindsThinking() bool { return a.generation() > 50 }

func (a Adapter) messages(msgs []llm.Message) []message {
	out := make([]message, 0, len(msgs)+1)
	for turn := range wire.Turns(msgs) {
		m := message{Role: "user"}
		switch turn[0].Role {
		case llm.Tool:
			for _, r := range turn {
				m.Content = append(m.Content, block{Type: "tool_result", ToolUseID: wire.Portable(r.CallID), IsError: r.IsError, Content: content(r)})
			}
		case llm.Assistant:
			m = message{Role: "assistant", Content: a.blocks(turn[0])}
		default:
			m.Content = content(turn[0])
		}
		if len(m.Content) > 0 {
			out = append(out, m)
		}
	}
	if len(out) > 0 && out[len(out)-1].Role == "assistant" {
		// Current models refuse to continue their own message.
		out = append(out, message{Role: "user", Content: content(llm.Message{Text: "Go on."})})
	}
	return out
}

func content(m llm.Message) []any {
	blocks := []any{block{Type: "text", Text: wire.NonBlankText(m)}}
	for _, img := range m.Images {
		blocks = append(blocks, block{Type: "image", Source: &imageSource{"base64", img.MediaType, img.Data}})
	}
	return blocks
}

func (a Adapter) blocks(m llm.Message) (blocks []any) {
	if m.Carried && a.bindsThinking() {
		m.Replay = nil // it was bound to the history that a handoff replaced
	}
	complete := 0 // the blocks up to the last text or call; a message cannot end in thinking
	for _, part := range a.Parts(m) {
		switch call := part.Call; {
		case part.Kind == wire.OpaquePart:
			blocks = append(blocks, part.Data)
			continue
		case part.Kind == wire.CallPart:
			blocks = append(blocks, block{Type: "tool_use", ID: wire.Portable(call.ID), Name: wire.Portable(call.Name), Input: call.Arguments})
		case strings.TrimSpace(part.Text) == "":
			continue
		default:
			blocks = append(blocks, block{Type: "text", Text: part.Text})
		}
		complete = len(blocks)
	}
	return blocks[:complete]
}
