package responses

import (
	"cmp"
	"encoding/json"

	openai "github.com/sashabaranov/go-openai"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

// sdkEvent is go-openai's event without its decoder, which copies the event.
type sdkEvent openai.ResponseStreamEvent

type event struct {
	sdkEvent
	// Item stays raw, because reasoning must go back as it came.
	Item json.RawMessage `json:"item"`
	// Response leaves out what repeats the request and the earlier events.
	Response struct {
		Usage      *openai.ResponseUsage            `json:"usage"`
		Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
		Error      json.RawMessage                  `json:"error"`
	} `json:"response"`
}

type item struct {
	openai.ResponseOutputItem
	Phase     string `json:"phase,omitempty"`
	Encrypted string `json:"encrypted_content,omitempty"`
}

type reader struct {
	draft *wire.Draft
	// calls are by output index.
	calls map[int]*wire.Call
	// finishedText is how much of the text belongs to finished items.
	finishedText int
}

func (r *reader) event(e *event) (last bool, err error) {
	switch e.Type {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		r.draft.AddText(e.Delta)
	case openai.ResponseStreamEventReasoningSummaryTextDelta, openai.ResponseStreamEventReasoningTextDelta:
		r.draft.AddReasoning(e.Delta)
	case openai.ResponseStreamEventReasoningSummaryPartAdded:
		if r.draft.Reasoning.Len() > 0 {
			r.draft.AddReasoning("\n\n")
		}
	case openai.ResponseStreamEventFunctionArgumentsDelta:
		if call := r.calls[e.OutputIndex]; call != nil {
			r.draft.AddArguments(call, e.Delta)
		}
	case openai.ResponseStreamEventOutputItemAdded, openai.ResponseStreamEventOutputItemDone:
		return false, r.item(e)
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		return true, r.finish(e)
	}
	return false, nil
}

func (r *reader) item(e *event) error {
	var it item
	if err := json.Unmarshal(e.Item, &it); err != nil {
		return wire.Garbled(err)
	}
	if it.Type == "function_call" && r.calls[e.OutputIndex] == nil {
		r.calls[e.OutputIndex] = r.draft.StartCall(it.CallID, it.Name)
	}
	if e.Type != openai.ResponseStreamEventOutputItemDone {
		return nil
	}
	id, err := textfile.EncodeJSON(itemData{it.ID, it.Phase})
	switch it.Type {
	case "reasoning":
		// With nothing stored at the service, an item is no use without its content.
		if it.Encrypted != "" {
			r.draft.Layout = append(r.draft.Layout, wire.Part{Kind: wire.OpaquePart, Data: e.Item})
		}
	case "message":
		if r.draft.Text.Len() == r.finishedText { // there were no deltas
			for _, c := range it.Content {
				r.draft.AddText(c.Text + c.Refusal)
			}
		}
		r.draft.Layout = append(r.draft.Layout, wire.Part{Kind: wire.TextPart, Len: r.draft.Text.Len() - r.finishedText, Data: id})
		r.finishedText = r.draft.Text.Len()
	case "function_call":
		call := r.calls[e.OutputIndex]
		call.ID, call.Name = cmp.Or(it.CallID, call.ID), cmp.Or(it.Name, call.Name)
		if it.Arguments != "" {
			call.Arguments = []byte(it.Arguments)
		}
		delete(r.calls, e.OutputIndex)
		r.draft.Layout = append(r.draft.Layout, wire.Part{Kind: wire.CallPart, Data: id})
	}
	return err
}

func (r *reader) finish(e *event) error {
	if u := e.Response.Usage; u != nil {
		r.draft.Usage = llm.Usage{Input: u.InputTokens, Output: u.OutputTokens}
		if d := u.InputTokensDetails; d != nil {
			r.draft.Usage.Cached, r.draft.CacheWrites = d.CachedTokens, d.CacheWriteTokens
		}
	}
	switch {
	case e.Type == openai.ResponseStreamEventCompleted:
		r.draft.Finish = wire.Complete
	case e.Type == openai.ResponseStreamEventFailed && wire.IsSet(e.Response.Error):
		return wire.Classify(0, nil, e.Response.Error)
	case e.Type == openai.ResponseStreamEventFailed:
		return wire.Retryable("the service gave up on the reply")
	case e.Response.Incomplete.Reason == "content_filter":
		return wire.Filtered(e.Response.Incomplete.Reason)
	default:
		r.draft.Finish = wire.CutOff
	}
	return nil
}
