package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mentask-go/mentask/internal/provider/picture"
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
	window int
	memory memoryFile

	tools    declarations
	scaler   picture.Scaler
	warnings warnings
	// mostInput is the most tokens that the server has said it read in one request.
	mostInput atomic.Int64

	mu   sync.Mutex
	form form
}

func (c *client) Model() llm.Model {
	f, window := c.currentForm(), c.window
	if f.window > 0 && (window == 0 || f.window < window) {
		window = f.window
	}
	return llm.Model{ID: c.ID, Window: window, Images: !c.facts.blind && !f.quirks.Has(quirk.NoImages), Local: c.local}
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
		draft.StandIn(c.scrubber.Scrub(f.Error()))
	}
	if read := int64(draft.Usage.Input); read > c.mostInput.Load() {
		c.mostInput.Store(read)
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
func (c *client) attempt(ctx context.Context, s shaped, delta func(llm.Delta)) (*wire.Draft, error) {
	ctx, watch := startWatch(ctx, c.firstToken, c.idle)
	defer watch.stop()
	draft := &wire.Draft{Alive: watch.alive, Emit: func(d llm.Delta) {
		watch.pause() // a slow screen is not a silent server
		if d != (llm.Delta{}) {
			delta(d)
		}
		watch.token()
	}}
	err := s.adapter.Stream(ctx, s.Request, draft)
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
		u.Cost = c.facts.prices.Cost(u, draft.CacheWrites)
	}
	return u
}

// explain names the model in a failure, and says what to do where we know.
func (c *client) explain(err error, req llm.Request) *llm.Error {
	f, ok := errors.AsType[*wire.Failure](err)
	if !ok {
		f = wire.Final("%v", err)
	}
	f.JudgeBySize(estimateTokens(req), int(c.mostInput.Load()), cmp.Or(c.currentForm().window, c.facts.window))
	e := f.Class
	e.BadBlock = e.BadBlock && slices.ContainsFunc(req.Messages, func(m llm.Message) bool {
		return len(m.Images) > 0 || m.Model == c.ID && (len(m.Replay) > 0 || m.Reasoning != "")
	})
	c.learnWindow(e.Window)
	e.Message = c.scrubber.Scrub(c.ID + ": " + e.Message + c.remedy(f))
	return &e
}

func (t target) remedy(f *wire.Failure) string {
	switch {
	case f.Class.BadKey && t.Key == "" && t.local:
		return fmt.Sprintf("; set %s, and name the server with --base-url %s", anyKeyVariable, t.BaseURL)
	case f.Class.BadKey && t.Key == "" && t.service.named:
		return fmt.Sprintf("; set api_key or api_key_command under [providers.%s], or run `mentask auth login %[1]s`", t.service.Name)
	case f.Class.BadKey && t.Key == "":
		return fmt.Sprintf("; set %s, or run `mentask auth login %s`", t.service.KeyVariables[0], t.service.Name)
	case f.Class.BadKey && t.credential.source == "the stored key":
		return fmt.Sprintf("; replace the stored key with `mentask auth login %s`", t.service.Name)
	case f.Class.BadKey:
		return "; check " + t.credential.source
	case f.Status == http.StatusNotFound && !f.Class.BadBlock:
		return fmt.Sprintf("; check the model's name (`mentask models %s`) and the base URL, %s", t.service.Name, t.BaseURL)
	case strings.Contains(f.Class.Message, "does not support tools"):
		return "; choose a model that can call tools"
	case t.service.Local && strings.Contains(f.Class.Message, "connection refused"):
		return "; is the server running?"
	}
	return ""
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
