package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

type event struct {
	Type    string `json:"type"`
	Message struct {
		Usage json.RawMessage `json:"usage"`
	} `json:"message"`
	Usage json.RawMessage `json:"usage"`
	Block fragment        `json:"content_block"`
	Delta fragment        `json:"delta"`
}

// fragment is the start of a block, or an addition to a block or to the message.
type fragment struct {
	Type        string          `json:"type"`
	Text        string          `json:"text"`
	Thinking    string          `json:"thinking"`
	Signature   string          `json:"signature"`
	Redacted    string          `json:"data"`
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Input       json.RawMessage `json:"input"`
	Arguments   string          `json:"partial_json"`
	StopReason  string          `json:"stop_reason"`
	StopDetails struct {
		Explanation string `json:"explanation"`
	} `json:"stop_details"`
}

// reader relies on blocks arriving one after another, as the protocol has it.
type reader struct {
	draft *wire.Draft

	block fragment
	call  *wire.Call
	// textFrom and thinkingFrom are where the open block began in the draft.
	textFrom, thinkingFrom int

	stopReason, explanation string
	usage                   struct {
		Input   int `json:"input_tokens"`
		Read    int `json:"cache_read_input_tokens"`
		Written int `json:"cache_creation_input_tokens"`
		Output  int `json:"output_tokens"`
	}
}

func (r *reader) event(e *event) (last bool, err error) {
	switch e.Type {
	case "message_start":
		r.readUsage(e.Message.Usage)
	case "content_block_start":
		r.start(e.Block)
	case "content_block_delta":
		r.add(e.Delta)
		r.block.Signature += e.Delta.Signature
	case "content_block_stop":
		return false, r.stop()
	case "message_delta":
		r.readUsage(e.Usage)
		r.stopReason = cmp.Or(e.Delta.StopReason, r.stopReason)
		r.explanation = cmp.Or(e.Delta.StopDetails.Explanation, r.explanation)
	case "message_stop":
		return true, r.finish()
	}
	return false, nil
}

// readUsage lets later figures replace earlier ones, field by field.
func (r *reader) readUsage(usage json.RawMessage) {
	_ = json.Unmarshal(usage, &r.usage) // it may be missing
	u := r.usage
	r.draft.Usage, r.draft.CacheWrites = llm.Usage{Input: u.Input + u.Read + u.Written, Cached: u.Read, Output: u.Output}, u.Written
}

func (r *reader) start(p fragment) {
	r.block, r.call = p, nil
	r.textFrom, r.thinkingFrom = r.draft.Text.Len(), r.draft.Reasoning.Len()
	if p.Type == "tool_use" {
		r.call = r.draft.StartCall(p.ID, p.Name)
	}
	r.add(p)
}

func (r *reader) add(p fragment) {
	r.draft.AddText(p.Text)
	r.draft.AddReasoning(p.Thinking)
	if r.call != nil {
		r.draft.AddArguments(r.call, p.Arguments)
	}
}

func (r *reader) stop() (err error) {
	b := r.block
	r.block = fragment{}
	part := wire.Part{Kind: wire.OpaquePart}
	switch {
	case b.Type == "text":
		part = wire.Part{Kind: wire.TextPart, Len: r.draft.Text.Len() - r.textFrom}
	case b.Type == "tool_use":
		if part.Kind = wire.CallPart; len(r.call.Arguments) == 0 && wire.IsSet(b.Input) {
			r.call.Arguments = b.Input
		}
	case b.Type == "thinking" && b.Signature != "":
		part.Data, err = textfile.EncodeJSON(map[string]string{"type": b.Type, "thinking": r.draft.Reasoning.String()[r.thinkingFrom:], "signature": b.Signature})
	case b.Type == "redacted_thinking":
		part.Data, err = textfile.EncodeJSON(map[string]string{"type": b.Type, "data": b.Redacted})
	default:
		return nil
	}
	r.draft.Layout = append(r.draft.Layout, part)
	return err
}

func (r *reader) finish() error {
	switch r.stopReason {
	case "":
	case "max_tokens", "pause_turn":
		r.draft.Finish = wire.CutOff
	case "refusal":
		return wire.Filtered(strings.TrimSuffix(r.stopReason+": "+r.explanation, ": "))
	case "model_context_window_exceeded":
		return wire.WindowFull()
	default:
		r.draft.Finish = wire.Complete
	}
	return r.stop() // a block that the limit cut off is never stopped
}
