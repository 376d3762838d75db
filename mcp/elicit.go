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

// callers tracks the calls in progress at one server, to find the user whom a question
// of the server is for.
type callers struct {
	mu    sync.Mutex
	calls []*caller
	// asking is held while a user is asked. waiting counts the open questions; while
	// there are any, the server's silence does not time a call out.
	asking  sync.Mutex
	waiting atomic.Int32
}

type caller struct {
	*tools.Call
	ctx   context.Context
	alive func()
	// declined is set if a question was declined because there was nobody to ask.
	declined atomic.Bool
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

// questionTarget returns the latest call, or nil if there is none or the calls belong
// to several conversations. A question does not name its call, and must not reach
// another user.
func (cs *callers) questionTarget() *caller {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.calls) == 0 || slices.ContainsFunc(cs.calls, func(c *caller) bool { return c.Session != cs.calls[0].Session }) {
		return nil
	}
	return cs.calls[len(cs.calls)-1]
}

// elicit has the user who is calling the server fill in the server's form.
func (p *peer) elicit(ctx context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	c := p.callers.questionTarget()
	if c == nil || req.Params.Mode == "url" {
		return &sdk.ElicitResult{Action: "cancel"}, nil
	}
	form, err := elicit.Read(p.Name, req.Params)
	if err != nil {
		return nil, err
	}
	ask := p.client.Asker(c.Session)
	if ask == nil {
		// A user who typed the call is taken to accept the defaults.
		if defaults, ok := form.Defaults(); ok && c.ByUser {
			c.Emit(event.Event{Type: event.Notice, Kind: "mcp", Text: p.Name + " asked a question, and was given its own defaults"})
			return defaults, nil
		}
		c.declined.Store(true)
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
