package provider

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mentask-go/mentask/internal/provider/downscale"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/schema"
	"github.com/mentask-go/mentask/internal/provider/textcall"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/llm"
)

// client is the one implementation of llm.Provider.
type client struct {
	target
	newAdapter       func(wire.Endpoint) wire.Adapter
	scrubber         *vault.Scrubber
	firstToken, idle time.Duration
	// selfHosted servers may leave calls in the text, or cut the prompt short.
	selfHosted bool
	dialect    schema.Dialect
	// window is the context size as it was configured.
	window     int
	serverFile serverFile

	tools    declarations
	scaler   downscale.Scaler
	warnings warnings
	// largestInput is the largest count of input tokens that the server has reported.
	largestInput atomic.Int64

	mu   sync.Mutex
	form form
}

func (c *client) Model() llm.Model {
	f, window := c.currentForm(), c.window
	if f.window > 0 && (window == 0 || f.window < window) {
		window = f.window
	}
	return llm.Model{ID: c.ID, Window: window, Images: !c.facts.noImages && !f.quirks.Has(quirk.NoImages), Local: c.local}
}

func (c *client) Stream(ctx context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
	if delta == nil {
		delta = func(llm.Delta) {}
	}
	filter := textcall.Filter{Emit: delta, Tools: req.Tools}
	draft, req, err := c.send(ctx, req, func(d llm.Delta) {
		if c.selfHosted && d.Text != "" {
			filter.Write(d.Text)
		} else {
			delta(d)
		}
	})
	if f, ok := errors.AsType[*wire.Failure](err); ok && f.BadCall {
		draft.Calls, draft.Layout, err = nil, nil, nil
		draft.FinishWithBadCall(c.scrubber.Scrub(f.Error()))
	}
	if read := int64(draft.Usage.Input); read > c.largestInput.Load() {
		c.largestInput.Store(read)
	}
	reply := llm.Reply{Usage: c.usage(draft)}
	if err == nil && c.selfHosted {
		err = c.checkTruncation(req, draft.Usage.Input)
	}
	if err != nil {
		if ctx.Err() != nil {
			return reply, ctx.Err()
		}
		return reply, c.explain(err, req)
	}
	reply.Truncated = draft.Finish == wire.CutOff
	if reply.Message, err = c.message(draft, req); err == nil && c.selfHosted {
		filter.Finish(reply.Message.Text)
	}
	return reply, err
}

// attempt runs the adapter under the timeouts.
func (c *client) attempt(ctx context.Context, s preparedRequest, delta func(llm.Delta)) (*wire.Draft, error) {
	ctx, timer := startStreamTimer(ctx, c.firstToken, c.idle)
	defer timer.stop()
	draft := &wire.Draft{Alive: timer.alive, Emit: func(d llm.Delta) {
		timer.pause() // time spent in a slow front end is not silence of the server
		if d != (llm.Delta{}) {
			delta(d)
		}
		timer.token()
	}}
	err := s.adapter.Stream(ctx, s.Request, draft)
	if timeout := timer.fired(); err != nil && timeout != nil {
		err = timeout
	}
	if err == nil && draft.Finish == wire.Unfinished {
		err = wire.Retryable("the stream ended before the reply was finished")
	}
	return draft, err
}

func (c *client) usage(draft *wire.Draft) llm.Usage {
	u := draft.Usage
	// Without a count of tokens the cost is unknown, unless tokens are free.
	if u.Cost == nil && (u.Input+u.Output > 0 || c.local && draft.Finish != wire.Unfinished) {
		u.Cost = c.facts.prices.Cost(u, draft.CacheWrites)
	}
	return u
}
