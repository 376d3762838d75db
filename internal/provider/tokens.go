package provider

import (
	"math/bits"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// tokenUpperBound estimates the tokens of req, erring on the high side.
func tokenUpperBound(req llm.Request) int {
	const framing, picture = 20, 5000
	tokens := 2 * estimateTokens(req)
	for _, m := range req.Messages {
		tokens += framing + len(m.Reasoning)/2 + len(m.Images)*picture
	}
	return tokens + picture // for what the server adds
}

func estimateTokens(req llm.Request) int {
	size := len(req.System)
	for _, t := range req.Tools {
		size += len(t.Description) + len(t.Schema)
	}
	for _, m := range req.Messages {
		size += len(m.Text) + len(m.Note)
		for _, call := range m.Calls {
			size += len(call.Arguments)
		}
	}
	return size / 4
}

// checkTruncation detects a server that read far fewer tokens than it was sent. The
// tokens sent are only an estimate, so this is an overflow error only if read is also
// just below a power of two, as windows are. Otherwise it is a warning.
func (c *client) checkTruncation(req llm.Request, read int) error {
	const (
		smallestWindow = 2048
		slack          = 16 // a server keeps a few tokens free
	)
	most := c.largestInput.Load()
	if read < smallestWindow/2 {
		return nil
	}
	sent := estimateTokens(req)
	window := 1 << bits.Len(uint(read-1))
	if window >= smallestWindow && window-read <= slack && most <= int64(window) && sent > read*3/2 {
		f := wire.Permanent("the server read only %d of about %d tokens, so its window must be %d; start it with a larger context", read, sent, window)
		f.Class.Overflow, f.Class.Window = true, window
		return f
	}
	if c.local && sent > read*2 {
		c.warnings.once(c.ID + " reports far fewer tokens than it was sent, and may be dropping part of the conversation; " +
			"start the server with a larger context, or give its real size with --context-window")
	}
	return nil
}
