// Package gemini is the adapter for the Gemini API.
package gemini

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// Adapter implements wire.Adapter.
type Adapter struct{ wire.Endpoint }

// Header is what every request to the service carries.
func Header(key string) http.Header {
	if key == "" {
		return http.Header{}
	}
	return http.Header{"X-Goog-Api-Key": {key}}
}

// Stream implements wire.Adapter.
func (a Adapter) Stream(ctx context.Context, req llm.Request, draft *wire.Draft) error {
	return wire.Stream(ctx, a.Endpoint, a.Request(req), draft, func(c *chunk) (bool, error) { return false, reader{draft}.chunk(c) })
}

// Request implements wire.Adapter.
func (a Adapter) Request(req llm.Request) wire.Request {
	model := url.URL{Path: a.Model}
	if !strings.HasPrefix(a.Model, "models/") && !strings.HasPrefix(a.Model, "tunedModels/") {
		model.Path = "models/" + a.Model
	}
	// v1 lacks the -latest aliases and the preview models.
	path := "/v1beta/" + model.EscapedPath() + ":streamGenerateContent?alt=sse"
	return wire.Request{Path: path, Header: Header(a.Key), Body: a.body(req)}
}

// partData is what is stored of a part besides its content, as [wire.Part.Data].
type partData struct {
	Signature []byte `json:"signature,omitempty"`
	// ID is the service's own id for a call, if it gave one.
	ID string `json:"id,omitempty"`
	// Thought is the text of a signed thought.
	Thought string `json:"thought,omitempty"`
	// Resume is the token that continues a reply which the service paused.
	Resume []byte `json:"resume,omitempty"`
}

// skipSignature is the documented placeholder for the signature of a call that another
// model made.
const skipSignature = "skip_thought_signature_validator"

// resumePoint returns the token of the paused reply that msgs end with, if any, and the
// history before that reply: to continue, the service wants the same request again.
// Each part of a paused reply is followed by a user message that holds only the agent's
// note. A message with the user's own text ends the pause.
func (a Adapter) resumePoint(msgs []llm.Message) (history []llm.Message, token []byte) {
	for n := len(msgs); n >= 2 && msgs[n-1].Role == llm.User && msgs[n-1].Text == "" && !msgs[n-2].Carried; n -= 2 {
		var stored partData
		if parts := a.Parts(msgs[n-2]); len(parts) == 0 || json.Unmarshal(parts[0].Data, &stored) != nil || stored.Resume == nil {
			break
		}
		if msgs = msgs[:n-2]; token == nil {
			token = stored.Resume
		}
	}
	return msgs, token
}

func (a Adapter) body(req llm.Request) request {
	history, token := a.resumePoint(req.Messages)
	r := request{Contents: a.contents(history), Resume: token}
	r.Config.MaxOutputTokens, r.Config.Thinking = req.MaxOutput, a.thinking(req.Effort)
	if req.System != "" {
		r.System = &content{Parts: []part{{Text: &req.System}}}
	}
	if len(req.Tools) > 0 {
		r.Tools = make([]tool, 1)
	}
	for _, t := range req.Tools {
		r.Tools[0].Functions = append(r.Tools[0].Functions,
			declaration{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	return r
}

func (a Adapter) thinking(effort string) *thinkingConfig {
	if strings.Contains(a.Shape, "gemma") || strings.Contains(a.Shape, "gemini-2.0") || a.Quirks.Has(quirk.Omit("thinking")) {
		return nil
	}
	config := &thinkingConfig{IncludeThoughts: true}
	switch {
	case effort == "":
	case strings.Contains(a.Shape, "gemini-2.5"):
		config.Budget = new(map[string]int{"off": 512, "low": 2048, "medium": 8192, "high": 24576}[effort])
	case effort == "off":
		config.Level = "LOW" // the least that every model has
	default:
		config.Level = strings.ToUpper(effort)
	}
	return config
}

func (a Adapter) contents(msgs []llm.Message) []content {
	out := make([]content, 0, len(msgs))
	var calls map[string]*function
	for turn := range wire.Turns(msgs) {
		switch turn[0].Role {
		case llm.Tool:
			out = append(out, responses(turn, calls))
			if images, ok := wire.ResultImages(turn); ok {
				out = append(out, user(images))
			}
		case llm.Assistant:
			var reply content
			if reply, calls = a.model(turn[0]); len(reply.Parts) > 0 {
				out = append(out, reply)
			}
		default:
			out = append(out, user(turn[0]))
		}
	}
	return out
}

func user(m llm.Message) content {
	turn := content{Role: "user", Parts: []part{{Text: new(wire.NonBlankText(m))}}}
	for _, img := range m.Images {
		turn.Parts = append(turn.Parts, part{Image: &blob{MIMEType: img.MediaType, Data: img.Data}})
	}
	return turn
}

// model returns an assistant's turn, and its calls by our own ids.
func (a Adapter) model(m llm.Message) (content, map[string]*function) {
	turn, calls := content{Role: "model"}, map[string]*function{}
	for _, p := range a.Parts(m) {
		var stored partData
		_ = json.Unmarshal(p.Data, &stored) // most parts have none
		out := part{Signature: stored.Signature}
		switch {
		case stored.Resume != nil:
			continue
		case p.Kind == wire.CallPart:
			if len(calls) == 0 && out.Signature == nil {
				out.Signature = []byte(skipSignature)
			}
			out.Call = &function{ID: stored.ID, Name: wire.Portable(p.Call.Name), Args: p.Call.Arguments}
			calls[p.Call.ID] = out.Call
		case p.Kind == wire.OpaquePart:
			out.Text, out.Thought = &stored.Thought, true
		case p.Text == "" && out.Signature == nil:
			continue
		default:
			out.Text = &p.Text
		}
		turn.Parts = append(turn.Parts, out)
	}
	return turn, calls
}

// responses answers all the calls of a turn in one turn.
func responses(results []llm.Message, calls map[string]*function) content {
	turn := content{Role: "user"}
	for _, m := range results {
		key := "output"
		if m.IsError {
			key = "error"
		}
		response := function{Name: wire.Portable(m.Name), Response: map[string]string{key: m.Content()}}
		if call := calls[m.CallID]; call != nil {
			response.ID, response.Name = call.ID, call.Name
		}
		turn.Parts = append(turn.Parts, part{Response: &response})
	}
	return turn
}
