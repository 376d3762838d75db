package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/mcp/internal/content"
	"github.com/mentask-go/mentask/mcp/internal/link"
	"github.com/mentask-go/mentask/tools"
)

// sendFunc makes one exchange with a server. It calls alive at each sign of progress.
type sendFunc func(ctx context.Context, l *link.Link, alive func()) (tools.Result, error)

// request waits until the server is up and calls send. It calls send a second time only
// if the server rejected the first because it had lost the session.
func (p *peer) request(ctx context.Context, send sendFunc) (tools.Result, error) {
	if err := p.verify(); err != nil {
		return tools.Result{}, err
	}
	timeout := cmp.Or(p.Timeout, limits.MCPCall)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var silence *time.Timer
	silence = time.AfterFunc(math.MaxInt64, func() {
		if p.callers.waiting.Load() > 0 {
			silence.Reset(timeout)
			return
		}
		cancel(fmt.Errorf("it said nothing for %s, so the call was cancelled; it may have had an effect", timeout))
	})
	silence.Reset(timeout) // started only now, because its func uses the variable
	defer silence.Stop()

	var lost *link.Link
	for {
		now, err := p.await(ctx, func(c condition) bool {
			return c.state == starting || c.state == restarting || c.state == ready && (c.link == lost || c.link.Ended())
		})
		if err != nil || now.state != ready {
			return tools.Result{}, p.explain(cmp.Or(err, now.err, errors.New("it is switched off")))
		}
		tracked, accepted := link.Track(ctx)
		res, err := exchange(tracked, now.link, send, func() { silence.Reset(timeout) })
		if errors.Is(err, sdk.ErrSessionMissing) && lost == nil && !accepted() {
			lost = now.link
			continue
		}
		return res, p.explain(err)
	}
}

// exchange returns when ctx ends, even if the server has stopped reading.
func exchange(ctx context.Context, l *link.Link, send sendFunc, alive func()) (tools.Result, error) {
	var res tools.Result
	done := make(chan error, 1)
	go func() {
		var err error
		res, err = send(ctx, l, alive)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return tools.Result{}, context.Cause(ctx)
	case err := <-done:
		switch {
		case err == nil, errors.Is(err, sdk.ErrSessionMissing):
			return res, err
		case ctx.Err() != nil:
			return res, context.Cause(ctx)
		case l.Lost(err):
			return res, fmt.Errorf("%w; the call may have had an effect, and the server is being restarted", l.Err())
		}
		return res, link.HideURL(err)
	}
}

func (p *peer) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted; the MCP server was told to stop")
	case errors.Is(err, link.ErrLogin):
		return fmt.Errorf("the MCP server %s needs a login for this; the user can run: mentask mcp login %[1]s", p.Name)
	}
	return fmt.Errorf("MCP server %s: %w", p.Name, err)
}

func (p *peer) runner(tool string) func(context.Context, *tools.Call) (tools.Result, error) {
	return func(ctx context.Context, call *tools.Call) (tools.Result, error) {
		return p.request(ctx, func(ctx context.Context, l *link.Link, alive func()) (tools.Result, error) {
			params, token := &sdk.CallToolParams{Name: tool, Arguments: call.Arguments}, rand.Text()
			params.SetProgressToken(token)
			p.progressHandlers.Store(token, func(n *sdk.ProgressNotificationParams) {
				if ctx.Err() == nil {
					alive()
					call.Emit(event.Event{Type: event.Progress, ID: call.ID, Kind: "output", Text: progressLine(n)})
				}
			})
			defer p.progressHandlers.Delete(token)
			from := &caller{Call: call, ctx: ctx, alive: alive}
			defer p.callers.add(from)()
			res, err := l.CallTool(ctx, params)
			if err != nil {
				return tools.Result{}, err
			}
			result := content.Result(res)
			if from.declined.Load() {
				result.Content += "\n[The server asked the user a question. It was declined, because nobody is here to answer.]"
			}
			return result, nil
		})
	}
}

func progressLine(n *sdk.ProgressNotificationParams) string {
	line := fmt.Sprint(n.Progress)
	if n.Total > 0 {
		line += fmt.Sprint("/", n.Total)
	}
	return strings.TrimSpace(line+" "+n.Message) + "\n"
}

type resourceInput struct {
	URI string `json:"uri,omitempty"`
}

func (p *peer) readResource(ctx context.Context, _ *tools.Call, in resourceInput) (tools.Result, error) {
	return p.request(ctx, func(ctx context.Context, l *link.Link, _ func()) (tools.Result, error) {
		if in.URI == "" {
			return listResources(ctx, l)
		}
		res, err := l.ReadResource(ctx, &sdk.ReadResourceParams{URI: in.URI})
		if err != nil {
			return tools.Result{}, err
		}
		var b content.Builder
		for _, r := range res.Contents {
			b.AddResource(r)
		}
		return b.Result(), nil
	})
}

func listResources(ctx context.Context, l *link.Link) (tools.Result, error) {
	var b content.Builder
	resources, err := collect(l.Resources(ctx, nil))
	for _, r := range resources {
		b.Addf("%s", content.Describe(r.URI, r.Name, r.Description))
	}
	templates, _ := collect(l.ResourceTemplates(ctx, nil)) // many servers lack the method
	for _, t := range templates {
		b.Addf("%s", content.Describe(t.URITemplate, t.Name, t.Description))
	}
	if err == nil && len(resources)+len(templates) == 0 {
		b.Addf("The server lists no resources.")
	}
	return b.Result(), err
}
