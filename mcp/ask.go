package mcp

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/mcp/internal/elicit"
	"github.com/mentask-go/mentask/tools"
)

// callers are the calls under way at one server, for whose users its questions are.
type callers struct {
	mu    sync.Mutex
	calls []*caller
	// asking is held while a user is asked. waiting counts the questions that are
	// open, during which the server is not silent but waiting.
	asking  sync.Mutex
	waiting atomic.Int32
}

type caller struct {
	*tools.Call
	ctx   context.Context
	alive func()
	// unasked is set if a question was declined because there was nobody to ask.
	unasked atomic.Bool
}

func (cs *callers) add(c *caller) (remove func()) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.calls = append(cs.calls, c)
	return func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		cs.calls = slices.DeleteFunc(cs.calls, func(other *caller) bool { return other == c })
	}
}

// only returns the latest call, unless the calls are of several conversations.
// A question does not name its call, and must not reach another user.
func (cs *callers) only() *caller {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.calls) == 0 || slices.ContainsFunc(cs.calls, func(c *caller) bool { return c.Session != cs.calls[0].Session }) {
		return nil
	}
	return cs.calls[len(cs.calls)-1]
}

// answer puts a server's form to the user whose call it serves.
func (p *peer) answer(ctx context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	c := p.callers.only()
	if c == nil || req.Params.Mode == "url" {
		return &sdk.ElicitResult{Action: "cancel"}, nil
	}
	form, err := elicit.Read(p.Name, req.Params)
	if err != nil {
		return nil, err
	}
	ask := p.client.Asker(c.Session)
	if ask == nil {
		// A call that the user typed stands for their yes, as pressing Enter would.
		if defaults, ok := form.Defaults(); ok && c.ByUser {
			c.Emit(event.Event{Type: event.Notice, Kind: "mcp", Text: p.Name + " asked a question, and was given its own defaults"})
			return defaults, nil
		}
		c.unasked.Store(true)
		return &sdk.ElicitResult{Action: "decline"}, nil
	}

	p.callers.waiting.Add(1)
	defer p.callers.waiting.Add(-1)
	defer c.alive()
	p.callers.asking.Lock()
	defer p.callers.asking.Unlock()
	// The question ends with the call, or when the server withdraws it.
	askCtx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return form.Fill(askCtx, ask)
}
