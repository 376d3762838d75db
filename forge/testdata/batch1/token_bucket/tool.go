// Replays requests against per-client token buckets.
package token_bucket

import (
	"context"
	"errors"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// tokens added per second
	Rate float64 `json:"rate"`
	// bucket capacity
	Burst float64 `json:"burst"`
	// requests in time order
	Requests []Request `json:"requests"`
}

type Request struct {
	Client string  `json:"client"`
	At     float64 `json:"at"`
}

type LimitError struct{ Retry time.Duration }

func (e *LimitError) Error() string { return "retry in " + e.Retry.String() }

func newBucket(rate, burst float64) func(float64) error {
	tokens, last := burst, 0.0
	return func(now float64) error {
		tokens, last = min(burst, tokens+(now-last)*rate), now
		if tokens < 1 {
			return &LimitError{time.Duration((1 - tokens) / rate * float64(time.Second)).Round(time.Millisecond)}
		}
		tokens--
		return nil
	}
}

type Verdict struct {
	Request
	OK     bool  `json:"ok"`
	WaitMS int64 `json:"wait_ms,omitzero"`
}

func Run(ctx context.Context, in Input) ([]Verdict, error) {
	buckets := map[string]func(float64) error{}

	var out []Verdict
	for _, r := range in.Requests {
		if buckets[r.Client] == nil {
			buckets[r.Client] = newBucket(in.Rate, in.Burst)
		}
		v := Verdict{Request: r, OK: true}
		if le, ok := errors.AsType[*LimitError](buckets[r.Client](r.At)); ok {
			v.OK, v.WaitMS = false, le.Retry.Milliseconds()
		}
		out = append(out, v)
	}
	return out, nil
}
