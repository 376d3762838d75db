package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

type chunk struct {
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage"`
	Groq    struct {
		Usage *usage `json:"usage"`
	} `json:"x_groq"`
	// Timings comes from llama.cpp.
	Timings struct {
		Cached int `json:"cache_n"`
	} `json:"timings"`
}

type choice struct {
	openai.ChatCompletionStreamChoice
	Delta *delta `json:"delta"`
	// Message comes from a server that ignores "stream".
	Message *delta          `json:"message"`
	Error   json.RawMessage `json:"error"`
	// Usage is where Moonshot reports usage.
	Usage *usage `json:"usage"`
	// Index and Logprobs are not used, and some servers give them other types.
	Index    json.RawMessage `json:"index"`
	Logprobs json.RawMessage `json:"logprobs"`
}

type usage struct {
	openai.Usage
	CacheHit int  `json:"prompt_cache_hit_tokens"`
	Cached   int  `json:"cached_tokens"`
	Cost     cost `json:"cost"`
	Details  struct {
		openai.PromptTokensDetails
		Written int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
}

// cost is a number of dollars or, at Perplexity, an object that holds the total.
type cost struct{ dollars *float64 }

// UnmarshalJSON leaves a cost in any other form unknown, since the reply is still good.
func (c *cost) UnmarshalJSON(data []byte) error {
	var itemised struct {
		Total json.RawMessage `json:"total_cost"`
	}
	if json.Unmarshal(data, &itemised) == nil {
		data = itemised.Total
	}
	if json.Unmarshal(data, &c.dollars) != nil {
		c.dollars = nil
	}
	return nil
}

type delta struct {
	openai.ChatCompletionStreamChoiceDelta
	Content content `json:"content"`
	// ReasoningContent is a pointer, to tell an empty field from a missing one.
	ReasoningContent *string     `json:"reasoning_content"`
	Reasoning        string      `json:"reasoning"`
	ReasoningText    string      `json:"reasoning_text"`
	Details          []detail    `json:"reasoning_details"`
	ToolCalls        []callDelta `json:"tool_calls"`
}

// content is a string or, at Mistral, a list of parts that may hold reasoning.
type content struct{ text, reasoning string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Text     string  `json:"text"`
		Thinking content `json:"thinking"`
	}
	err := json.Unmarshal(data, &parts)
	for _, p := range parts {
		c.text, c.reasoning = c.text+p.Text, c.reasoning+p.Thinking.text
	}
	return err
}

type callDelta struct {
	openai.ToolCall
	Function struct {
		openai.FunctionCall
		// Arguments is a string, but some servers send the object itself.
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

// reader fills a draft from the chunks of one reply.
type reader struct {
	draft   *wire.Draft
	calls   []*openCall
	echo    bool
	details []*openDetail
}

type openCall struct {
	*wire.Call
	index *int
	extra json.RawMessage
}

func (r *reader) chunk(c *chunk) (last bool, err error) {
	var choice choice
	if len(c.Choices) > 0 {
		choice = c.Choices[0]
	}
	if u := cmp.Or(c.Usage, choice.Usage, c.Groq.Usage); u != nil {
		r.draft.CacheWrites = u.Details.Written
		r.draft.Usage = llm.Usage{
			Input: u.PromptTokens, Cost: u.Cost.dollars, Cached: cmp.Or(u.Details.CachedTokens, u.CacheHit, u.Cached, c.Timings.Cached),
			Output: max(u.CompletionTokens, u.TotalTokens-u.PromptTokens), // xAI counts reasoning in the total alone
		}
	}
	if d := cmp.Or(choice.Delta, choice.Message); d != nil {
		r.delta(d)
	}
	if wire.IsSet(choice.Error) {
		return true, wire.Classify(0, nil, choice.Error)
	}
	// Usage, and even an error, may follow the finish reason.
	return false, r.finish(choice.FinishReason)
}

func (r *reader) finish(reason openai.FinishReason) error {
	switch reason {
	case "":
	case openai.FinishReasonLength, "max_tokens", "model_length":
		r.draft.Finish = wire.CutOff
	case openai.FinishReasonContentFilter:
		return wire.Filtered(string(reason))
	case "model_context_window_exceeded":
		return wire.WindowFull()
	case "error", "abort", "network_error", "insufficient_system_resource":
		return wire.Retryable("the service gave up on the reply (%s)", reason)
	default:
		r.draft.Finish = max(r.draft.Finish, wire.Complete)
	}
	return nil
}

func (r *reader) delta(d *delta) {
	reasoning := cmp.Or(d.Reasoning, d.ReasoningText, d.Content.reasoning)
	if d.ReasoningContent != nil {
		r.echo, reasoning = true, cmp.Or(*d.ReasoningContent, reasoning)
	}
	r.draft.AddReasoning(reasoning)
	r.draft.AddText(d.Content.text + d.Refusal)
	for _, part := range d.Details {
		r.detail(part)
	}
	for _, part := range d.ToolCalls {
		call := r.callFor(part)
		call.ID, call.Name = cmp.Or(call.ID, part.ID), cmp.Or(call.Name, part.Function.Name)
		if wire.IsSet(part.Extra) {
			call.extra = part.Extra
		}
		var arguments string
		if json.Unmarshal(part.Function.Arguments, &arguments) != nil {
			arguments = string(part.Function.Arguments)
		}
		r.draft.AddArguments(call.Call, arguments)
	}
}

// callFor finds the call that a fragment continues, or starts one. Servers
// count from 1, give every call index 0, or leave out the index, the id or both.
func (r *reader) callFor(part callDelta) *openCall {
	for _, call := range slices.Backward(r.calls) {
		if part.Index != nil && (call.index == nil || *call.index != *part.Index) {
			continue
		}
		otherID := part.ID != "" && call.ID != "" && part.ID != call.ID
		if part.Function.Name == "" {
			if otherID && part.Index == nil {
				continue
			}
			return call
		}
		otherName := call.Name != "" && call.Name != part.Function.Name
		whole := bytes.HasSuffix(call.Arguments, []byte("}")) && json.Valid(call.Arguments)
		startsOver := whole && (part.ID == "" && part.Index == nil || wire.IsSet(part.Function.Arguments))
		if otherID || otherName || startsOver {
			break
		}
		return call
	}
	call := &openCall{Call: r.draft.StartCall(part.ID, part.Function.Name), index: part.Index}
	r.calls = append(r.calls, call)
	return call
}

// detail is an entry of OpenRouter's reasoning_details. Later requests must repeat all
// its fields.
type detail map[string]json.RawMessage

type openDetail struct {
	fields detail
	text   strings.Builder
}

// textField names the field in which an entry arrives piece by piece.
func (d detail) textField() string {
	switch string(d["type"]) {
	case `"reasoning.text"`:
		return "text"
	case `"reasoning.summary"`:
		return "summary"
	}
	return ""
}

// detail joins the pieces of one entry, since a signature covers its whole text.
func (r *reader) detail(part detail) {
	var open *openDetail
	if n := len(r.details); n > 0 && part.textField() != "" {
		last := r.details[n-1]
		if last.fields.textField() == part.textField() && bytes.Equal(last.fields["index"], part["index"]) && !wire.IsSet(last.fields["signature"]) {
			open = last
		}
	}
	if open == nil {
		open = &openDetail{fields: detail{}}
		r.details = append(r.details, open)
	}
	var text string
	_ = json.Unmarshal(part[part.textField()], &text) // an encrypted entry has none
	open.text.WriteString(text)
	maps.DeleteFunc(part, func(key string, value json.RawMessage) bool { return open.fields[key] != nil && !wire.IsSet(value) })
	maps.Copy(open.fields, part)
}

// recordLayout records what later requests must repeat of this reply, if anything.
func (r *reader) recordLayout() (err error) {
	signed := slices.ContainsFunc(r.calls, func(c *openCall) bool { return c.extra != nil })
	if !r.echo && !signed && len(r.details) == 0 {
		return nil
	}
	t := reasoningState{Echo: r.echo}
	if t.Details, err = r.joinedDetails(); err != nil {
		return err
	}
	data, err := textfile.EncodeJSON(t)
	r.draft.Layout = []wire.Part{{Kind: wire.OpaquePart, Data: data}, {Kind: wire.TextPart}}
	for _, call := range r.calls {
		r.draft.Layout = append(r.draft.Layout, wire.Part{Kind: wire.CallPart, Data: call.extra})
	}
	return err
}

func (r *reader) joinedDetails() (data []byte, err error) {
	if len(r.details) == 0 {
		return nil, nil
	}
	list := make([]detail, len(r.details))
	for i, d := range r.details {
		if field := d.fields.textField(); field != "" {
			if d.fields[field], err = textfile.EncodeJSON(d.text.String()); err != nil {
				return nil, err
			}
		}
		list[i] = d.fields
	}
	return textfile.EncodeJSON(list)
}
