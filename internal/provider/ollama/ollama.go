// Package ollama is the adapter for Ollama's own protocol. Its OpenAI-style
// endpoint cannot set the context size, and drops old messages in silence.
package ollama

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/chat"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// Adapter implements wire.Adapter.
type Adapter struct {
	wire.Endpoint
	// Window is the context size that the server is told to load.
	Window int
	// Thinks reports whether the model can think; one that cannot refuses to be asked.
	Thinks bool
}

type request struct {
	Model  string `json:"model"`
	Stream bool   `json:"stream"`
	// Truncate and Shift are false, so that an overflow is an error.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	// Think is a boolean or a level.
	Think   any `json:"think,omitempty"`
	Options struct {
		Window    int `json:"num_ctx"`
		MaxOutput int `json:"num_predict,omitempty"`
	} `json:"options"`
	Tools    []chat.Tool `json:"tools,omitempty"`
	Messages []message   `json:"messages"`
}

type message struct {
	Role       string   `json:"role"`
	Content    string   `json:"content"`
	Thinking   string   `json:"thinking,omitempty"`
	Images     [][]byte `json:"images,omitempty"`
	ToolCalls  []call   `json:"tool_calls,omitempty"`
	ToolName   string   `json:"tool_name,omitempty"`
	ToolCallID string   `json:"tool_call_id,omitempty"`
}

type call struct {
	ID       string   `json:"id,omitempty"`
	Function function `json:"function"`
}

type function struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

type chunk struct {
	Message message `json:"message"`
	Done    bool    `json:"done"`
	Reason  string  `json:"done_reason"`
	Input   int     `json:"prompt_eval_count"`
	Output  int     `json:"eval_count"`
}

// Stream implements wire.Adapter.
func (a Adapter) Stream(ctx context.Context, req llm.Request, draft *wire.Draft) error {
	return wire.Stream(ctx, a.Endpoint, a.Request(req), draft, func(c *chunk) (bool, error) {
		draft.AddReasoning(c.Message.Thinking)
		draft.AddText(c.Message.Content)
		for _, call := range c.Message.ToolCalls {
			draft.StartCall(call.ID, call.Function.Name).Arguments = call.Function.Arguments
		}
		if c.Done {
			draft.Finish, draft.Usage = wire.Complete, llm.Usage{Input: c.Input, Output: c.Output}
			if c.Reason == "length" {
				draft.Finish = wire.CutOff
			}
		}
		return c.Done, nil
	})
}

// Request implements wire.Adapter.
func (a Adapter) Request(req llm.Request) wire.Request {
	r := request{Model: a.Model, Stream: true, Tools: chat.Declare(req.Tools)}
	r.Options.Window, r.Options.MaxOutput = a.Window, req.MaxOutput
	switch {
	case !a.Thinks || req.Effort == "":
	case req.Effort != "off" && strings.Contains(a.Model, "gpt-oss"):
		r.Think = req.Effort // the other models know only on and off
	default:
		r.Think = req.Effort != "off"
	}
	if req.System != "" {
		r.Messages = append(r.Messages, message{Role: "system", Content: req.System})
	}
	for _, m := range req.Messages {
		out := message{Role: string(m.Role), Content: m.Content(), ToolName: m.Name, ToolCallID: m.CallID}
		if m.Model == a.ID {
			out.Thinking = m.Reasoning
		}
		for _, img := range m.Images {
			out.Images = append(out.Images, img.Data)
		}
		for _, c := range m.Calls {
			out.ToolCalls = append(out.ToolCalls, call{c.ID, function{c.Name, c.Arguments}})
		}
		r.Messages = append(r.Messages, out)
	}
	return wire.Request{Path: "/api/chat", Header: wire.Bearer(a.Key), Body: r}
}
