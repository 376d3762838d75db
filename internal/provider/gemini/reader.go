package gemini

import (
	"slices"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

type reader struct{ draft *wire.Draft }

func (r reader) chunk(c *chunk) error {
	if u := c.UsageMetadata; u != nil && u.PromptTokenCount > 0 {
		r.draft.Usage = llm.Usage{
			Input: u.PromptTokenCount, Cached: u.CachedContentTokenCount,
			Output: u.CandidatesTokenCount + u.ThoughtsTokenCount,
		}
	}
	if f := c.PromptFeedback; f != nil && f.BlockReason != "" {
		return wire.Filtered(f.BlockReason)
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
	if candidate.FinishReason == "CONTINUATION" && len(candidate.ContinuationToken) > 0 {
		data, err := textfile.EncodeJSON(partData{Resume: candidate.ContinuationToken})
		if err != nil {
			return err
		}
		r.draft.Layout = slices.Insert(r.draft.Layout, 0, wire.Part{Kind: wire.OpaquePart, Data: data})
	}
	return r.finish(candidate.FinishReason)
}

// part adds p to the draft. A signature stays with the part that it came in, as the
// service requires.
func (r reader) part(p *replyPart) (err error) {
	if p == nil {
		return nil
	}
	layout, stored := wire.Part{Kind: wire.TextPart, Len: len(p.Text)}, partData{Signature: p.ThoughtSignature}
	signed := len(p.ThoughtSignature) > 0
	switch call := p.FunctionCall; {
	case call != nil:
		layout, stored.ID = wire.Part{Kind: wire.CallPart}, call.ID
		if r.draft.StartCall(call.ID, call.Name).Arguments, err = textfile.EncodeJSON(call.Args); err != nil {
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
		layout.Data, err = textfile.EncodeJSON(stored)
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

func (r reader) finish(reason string) error {
	switch reason {
	case "", "FINISH_REASON_UNSPECIFIED":
	case "STOP":
		r.draft.Finish = wire.Complete
	case "MAX_TOKENS", "CONTINUATION":
		r.draft.Finish = wire.CutOff
	case "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL":
		r.draft.FinishWithBadCall(reason)
	case "MISSING_THOUGHT_SIGNATURE":
		f := wire.Permanent("the service refused the replayed reasoning (%s)", reason)
		f.Class.BadBlock = true
		return f
	case "OTHER", "MALFORMED_RESPONSE", "TOO_MANY_TOOL_CALLS":
		return wire.Retryable("the service gave up on the reply (%s)", reason)
	default:
		return wire.Filtered(reason)
	}
	return nil
}
