package gemini

import (
	"slices"

	"google.golang.org/genai"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// chunk is the SDK's type without its decoder, which panics on null.
type chunk genai.GenerateContentResponse

type reader struct{ draft *wire.Draft }

func (r reader) chunk(c *chunk) error {
	if u := c.UsageMetadata; u != nil && u.PromptTokenCount > 0 {
		r.draft.Usage = llm.Usage{
			Input: int(u.PromptTokenCount), Cached: int(u.CachedContentTokenCount),
			Output: int(u.CandidatesTokenCount + u.ThoughtsTokenCount),
		}
	}
	if f := c.PromptFeedback; f != nil && f.BlockReason != "" {
		return wire.Filtered(string(f.BlockReason))
	}
	if len(c.Candidates) == 0 || c.Candidates[0] == nil {
		return nil
	}
	candidate := c.Candidates[0]
	if candidate.Content != nil {
		for _, p := range candidate.Content.Parts {
			if err := r.part(p); err != nil {
				return err
			}
		}
	}
	if candidate.FinishReason == genai.FinishReasonContinuation && len(candidate.ContinuationToken) > 0 {
		data, err := wire.Encode(partData{Resume: candidate.ContinuationToken})
		if err != nil {
			return err
		}
		r.draft.Layout = slices.Insert(r.draft.Layout, 0, wire.Part{Kind: wire.OpaquePart, Data: data})
	}
	return r.finish(candidate.FinishReason)
}

// part adds p to the draft. A signature stays with the part that it came in, as the
// service requires.
func (r reader) part(p *genai.Part) (err error) {
	if p == nil {
		return nil
	}
	layout, stored := wire.Part{Kind: wire.TextPart, Len: len(p.Text)}, partData{Signature: p.ThoughtSignature}
	signed := len(p.ThoughtSignature) > 0
	switch call := p.FunctionCall; {
	case call != nil:
		layout, stored.ID = wire.Part{Kind: wire.CallPart}, call.ID
		if r.draft.StartCall(call.ID, call.Name).Arguments, err = wire.Encode(call.Args); err != nil {
			return err
		}
	case p.Thought:
		if r.draft.AddReasoning(p.Text); !signed {
			return nil
		}
		layout, stored.Thought = wire.Part{Kind: wire.OpaquePart}, p.Text
	default:
		if r.draft.AddText(p.Text); !signed && (p.Text == "" || r.extendText(len(p.Text))) {
			return nil
		}
	}
	if signed || stored.ID != "" {
		layout.Data, err = wire.Encode(stored)
	}
	r.draft.Layout = append(r.draft.Layout, layout)
	return err
}

// extendText joins a fragment to the unsigned text before it, if there is one.
func (r reader) extendText(n int) bool {
	last := len(r.draft.Layout) - 1
	if last < 0 || r.draft.Layout[last].Kind != wire.TextPart || r.draft.Layout[last].Data != nil {
		return false
	}
	r.draft.Layout[last].Len += n
	return true
}

func (r reader) finish(reason genai.FinishReason) error {
	switch reason {
	case "", genai.FinishReasonUnspecified:
	case genai.FinishReasonStop:
		r.draft.Finish = wire.Complete
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		r.draft.Finish = wire.CutOff
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonUnexpectedToolCall:
		r.draft.FinishWithBadCall(string(reason))
	case genai.FinishReasonMissingThoughtSignature:
		f := wire.Permanent("the service refused the replayed reasoning (%s)", reason)
		f.Class.BadBlock = true
		return f
	case genai.FinishReasonOther, genai.FinishReasonMalformedResponse, genai.FinishReasonTooManyToolCalls:
		return wire.Retryable("the service gave up on the reply (%s)", reason)
	default:
		return wire.Filtered(string(reason))
	}
	return nil
}
