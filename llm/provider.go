package llm

import (
	"context"
	"time"
)

// Provider is one model behind one service. It is safe for concurrent use.
type Provider interface {
	// Model describes the model. It does not block.
	Model() Model
	// Stream makes one attempt at a reply and passes fragments to delta as they
	// arrive. It does not wait and try again. A failure that is not an [*Error] is final.
	// A failed attempt still returns whatever usage it was billed for.
	Stream(ctx context.Context, req Request, delta func(Delta)) (Reply, error)
}

// Model describes a model to the agent.
type Model struct {
	// ID is "provider:name".
	ID string
	// Window is the context size in tokens, or 0 if it is unknown.
	Window int
	// Images reports whether the model can see images.
	Images bool
	// Local reports whether the model runs on the user's machine.
	Local bool
}

// Request is everything that a model is told.
type Request struct {
	System string
	Tools  []ToolSpec
	// Messages holds no System message, and each call has its result right
	// after it. Several User messages may follow each other.
	Messages []Message
	// Effort is "", "off", "low", "medium" or "high": how hard to think.
	// Empty leaves it to the service.
	Effort string
	// MaxOutput caps the reply in tokens; 0 leaves it to the adapter.
	MaxOutput int
}

// Delta is a fragment of a reply.
type Delta struct {
	Text      string
	Reasoning string
	// Arguments is part of the arguments of the call that is being written.
	Arguments string
}

// Reply is a finished answer.
type Reply struct {
	Message Message
	Usage   Usage
	// Truncated reports that the output limit cut the reply short.
	Truncated bool
}

// Usage is what one request consumed.
type Usage struct {
	// Input includes Cached.
	Input  int `json:"input_tokens"`
	Cached int `json:"cached_tokens"`
	// Output includes reasoning.
	Output int `json:"output_tokens"`
	// Cost is in US dollars, and nil when the price is unknown.
	Cost *float64 `json:"cost_usd"`
}

// Error is a classified failure of a request. With no flag set it is final.
type Error struct {
	Message string
	// Retry reports that the same request may succeed later.
	Retry bool
	// RetryAfter is the delay that the server asked for, if any.
	RetryAfter time.Duration
	// Overflow reports that the request exceeds the context window.
	Overflow bool
	// Window is the real context size, if an overflow revealed it.
	Window int
	// BadBlock reports that replayed reasoning or an image was rejected; the
	// request may succeed without them.
	BadBlock bool
	// TooLarge reports that the request holds more pictures than the service takes.
	TooLarge bool
	// BadKey reports that the key was missing or refused.
	BadKey bool
	// Refused reports that the model or its service declined to answer.
	Refused bool
}

func (e *Error) Error() string { return e.Message }
