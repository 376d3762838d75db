package provider

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mentask-go/mentask/internal/provider/textcall"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/llm"
)

// client is the one implementation of llm.Provider.
type client struct {
	target
	adapter          wire.Adapter
	scrubber         *vault.Scrubber
	firstToken, idle time.Duration
	// selfHosted servers may leave calls in the text, or cut the prompt short.
	selfHosted bool

	tools    declarations
	warnings warnings
	// window is corrected when the server reveals the real one.
	window atomic.Int64
	// mostInput is the longest prompt that the server has owned to reading.
	mostInput atomic.Int64
}

func (c *client) Model() llm.Model {
	return llm.Model{ID: c.ID, Window: int(c.window.Load()), Images: !c.facts.blind, Local: c.local}
}

func (c *client) Stream(ctx context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
	if delta == nil {
		delta = func(llm.Delta) {}
	}
	req.Tools = c.tools.adapt(req.Tools, &c.warnings)
	if c.facts.blind {
		req.Messages = withoutImages(req.Messages)
	}
	if c.local {
		req.Messages = notesFirst(req.Messages)
	}
	filter := textcall.Filter{Emit: delta, Tools: req.Tools}
	draft, err := c.attempt(ctx, req, func(d llm.Delta) {
		if c.selfHosted && d.Text != "" {
			filter.Write(d.Text)
		} else {
			delta(d)
		}
	})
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
func (c *client) attempt(ctx context.Context, req llm.Request, delta func(llm.Delta)) (*wire.Draft, error) {
	ctx, watch := startWatch(ctx, c.firstToken, c.idle)
	defer watch.stop()
	draft := &wire.Draft{Alive: watch.alive, Emit: func(d llm.Delta) {
		watch.pause() // a slow screen is not a silent server
		if d != (llm.Delta{}) {
			delta(d)
		}
		watch.token()
	}}
	err := c.adapter.Stream(ctx, req, draft)
	if timeout := watch.fired(); err != nil && timeout != nil {
		err = timeout
	}
	if err == nil && draft.Finish == wire.Unfinished {
		err = wire.Retry("the stream ended before the reply was finished")
	}
	return draft, err
}

func (c *client) usage(draft *wire.Draft) llm.Usage {
	u := draft.Usage
	// Without a count of tokens the cost is unknown, unless tokens are free.
	if u.Cost == nil && (u.Input+u.Output > 0 || c.local && draft.Finish != wire.Unfinished) {
		u.Cost = c.facts.price.cost(u, draft.CacheWrites)
	}
	return u
}

// explain names the model in a failure, and says what to do where we know.
func (c *client) explain(err error, req llm.Request) *llm.Error {
	f, ok := errors.AsType[*wire.Failure](err)
	if !ok {
		f = wire.Final("%v", err)
	}
	e := f.Class
	e.BadBlock = e.BadBlock && slices.ContainsFunc(req.Messages, func(m llm.Message) bool {
		return len(m.Images) > 0 || m.Model == c.ID && (len(m.Replay) > 0 || m.Reasoning != "")
	})
	if known := c.window.Load(); e.Window > 0 && (known == 0 || int64(e.Window) < known) {
		c.window.Store(int64(e.Window))
	}
	e.Message = c.scrubber.Scrub(c.ID + ": " + e.Message + c.remedy(f))
	return &e
}

func (t target) remedy(f *wire.Failure) string {
	switch {
	case f.BadKey && t.Key == "" && t.local:
		return fmt.Sprintf("; set %s, and name the server with --base-url %s", anyKeyVariable, t.BaseURL)
	case f.BadKey && t.Key == "":
		return fmt.Sprintf("; set %s, or run `mentask auth login %s`", t.service.KeyVariables[0], t.service.Name)
	case f.BadKey && t.keySource == "the stored key":
		return fmt.Sprintf("; replace the stored key with `mentask auth login %s`", t.service.Name)
	case f.BadKey:
		return "; check " + t.keySource
	case f.Status == http.StatusNotFound && !f.Class.BadBlock:
		return fmt.Sprintf("; check the model's name (`mentask models %s`) and the base URL, %s", t.service.Name, t.BaseURL)
	case strings.Contains(f.Class.Message, "does not support tools"):
		return "; choose a model that can call tools"
	case t.service.Local && strings.Contains(f.Class.Message, "connection refused"):
		return "; is the server running?"
	}
	return ""
}

// withoutImages tells a model that cannot see that there was something to see.
func withoutImages(msgs []llm.Message) []llm.Message {
	if !slices.ContainsFunc(msgs, func(m llm.Message) bool { return len(m.Images) > 0 }) {
		return msgs
	}
	msgs = slices.Clone(msgs)
	for i, m := range msgs {
		if len(m.Images) > 0 {
			msgs[i].Images, msgs[i].Note = nil, strings.TrimSpace(m.Note+"\n[An image was left out: this model cannot see images.]")
		}
	}
	return msgs
}

// notesFirst lets the user's words end their message. A small model imitates
// what it read last, and would write notes of its own instead of acting.
func notesFirst(msgs []llm.Message) []llm.Message {
	msgs = slices.Clone(msgs)
	for i, m := range msgs {
		if m.Role == llm.User && m.Text != "" && m.Note != "" {
			msgs[i].Text, msgs[i].Note = m.Note+"\n\n"+m.Text, ""
		}
	}
	return msgs
}
