package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/mcp/internal/link"
	"github.com/mentask-go/mentask/mcp/internal/oauth"
)

// The values of [Status.State].
const (
	starting   = "starting"
	ready      = "ready"
	restarting = "restarting"
	needsLogin = "login"
	failed     = "failed"
	off        = "off"
)

// peer is one server, through all its restarts.
type peer struct {
	Server
	client  *Client
	prefix  string
	log     link.Log
	account *oauth.Account
	// progressHandlers holds a func(*sdk.ProgressNotificationParams) for each call
	// under way, by its progress token.
	progressHandlers sync.Map
	callers          callers

	mu       sync.Mutex
	verifier func() error
	// failedVerify is set when the verifier has stopped the server.
	failedVerify bool
	now          condition
	// reported is what Status says. It changes before Client.Changed is called, and now
	// changes after.
	reported condition
	cancel   context.CancelCauseFunc
	ended    chan struct{}
}

// condition is the state of a peer, with its link and what it offers. While the peer
// runs, only its own goroutine changes it.
type condition struct {
	state string
	err   error
	link  *link.Link
	offer offer
}

func newPeer(c *Client, s Server, prefix string) *peer {
	p := &peer{Server: s, client: c, prefix: prefix, verifier: s.Verify}
	p.now.state, p.reported.state = off, off
	p.Verify = nil // so that definitions can be compared
	if s.URL != "" && c.LoadLogin != nil && c.SaveLogin != nil {
		p.account = &oauth.Account{URL: s.URL, Load: c.LoadLogin, Save: c.SaveLogin, Conceal: c.Conceal}
		if c.Conceal == nil {
			p.account.Conceal = func(...string) {}
		}
	}
	return p
}

func (p *peer) start() {
	ctx, cancel := context.WithCancelCause(context.Background())
	ended := make(chan struct{})
	p.mu.Lock()
	p.cancel, p.ended, p.failedVerify = cancel, ended, false
	p.now.state, p.reported.state = starting, starting
	p.mu.Unlock()
	go func() {
		defer close(ended)
		p.update(conditionAfter(p.run(ctx)))
	}()
}

func (p *peer) stop() {
	p.mu.Lock()
	cancel, ended := p.cancel, p.ended
	p.mu.Unlock()
	if cancel == nil {
		return
	}
	cancel(nil)
	if <-ended; p.status().State != off {
		p.update(condition{state: off})
	}
}

func conditionAfter(err error) condition {
	switch {
	case errors.Is(err, context.Canceled):
		return condition{state: off}
	case errors.Is(err, link.ErrLogin):
		return condition{state: needsLogin, err: link.ErrLogin}
	}
	return condition{state: failed, err: err}
}

// run keeps the server going. One that never came up is not tried again, since
// its definition is the likely fault.
func (p *peer) run(ctx context.Context) error {
	var last offer
	for crashes := 0; ; crashes++ {
		began := time.Now()
		served, err := p.runSession(ctx)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case served == nil && crashes == 0, errors.Is(err, link.ErrLogin):
			return err
		case served != nil:
			if last = *served; time.Since(began) > limits.MCPStable {
				crashes = 0
			}
		}
		if crashes == limits.MCPRestarts {
			return fmt.Errorf("it was restarted %d times and did not stay up: %w", crashes, err)
		}
		p.update(condition{state: restarting, err: err, offer: last})
		select {
		case <-ctx.Done():
		case <-time.After(limits.MCPBackoff << crashes):
		}
	}
}

// runSession connects once and follows the server's lists until the link is lost.
// It returns the last offer, or nil if the server did not come up.
func (p *peer) runSession(ctx context.Context) (*offer, error) {
	if err := cmp.Or(ctx.Err(), p.verify()); err != nil {
		return nil, err
	}
	startCtx, cancel := withStartLimit(ctx)
	defer cancel()
	stale := make(chan struct{}, 1)
	l, err := link.Dial(startCtx, p.sdkClient(stale), p.target())
	if err != nil {
		return nil, err
	}
	defer l.Close()
	o, err := p.list(startCtx, l)
	if err != nil {
		return nil, err
	}
	p.update(condition{state: ready, link: l, offer: o})
	for {
		select {
		case <-ctx.Done():
			return &o, ctx.Err()
		case <-l.Done():
			return &o, l.Err()
		case <-stale:
			listCtx, cancel := withStartLimit(ctx)
			if fresh, err := p.list(listCtx, l); err == nil {
				o = fresh
				p.update(condition{state: ready, link: l, offer: o})
			} else {
				fmt.Fprintf(&p.log, "mentask: the earlier tools stay, because %v\n", err)
			}
			cancel()
		}
	}
}

func withStartLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limits.MCPStart, fmt.Errorf("it did not answer within %s", limits.MCPStart))
}

func (p *peer) target() link.Target {
	t := link.Target{
		Command: p.Command, Args: p.Args, Env: p.Env, Dir: p.Dir, Log: &p.log,
		URL: p.URL, Transport: p.Transport, Headers: p.Headers,
	}
	if p.account != nil {
		t.Auth = p.account.Authorize
	}
	return t
}

// sdkClient declares no capability but elicitation. Roots in particular would replace
// the folders that the user gave a server on its command line.
func (p *peer) sdkClient(stale chan<- struct{}) *sdk.Client {
	relist := func() {
		select {
		case stale <- struct{}{}:
		default:
		}
	}
	opts := &sdk.ClientOptions{
		Capabilities:             &sdk.ClientCapabilities{},
		ToolListChangedHandler:   func(context.Context, *sdk.ToolListChangedRequest) { relist() },
		PromptListChangedHandler: func(context.Context, *sdk.PromptListChangedRequest) { relist() },
		ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
			if req.Params == nil {
				return
			}
			if listen, ok := p.progressHandlers.Load(fmt.Sprint(req.Params.ProgressToken)); ok {
				listen.(func(*sdk.ProgressNotificationParams))(req.Params)
			}
		},
	}
	if p.client.Asker != nil {
		opts.ElicitationHandler = p.elicit
	}
	return sdk.NewClient(implementation(p.client.Version), opts)
}

func implementation(version string) *sdk.Implementation {
	return &sdk.Implementation{Name: "mentask", Version: cmp.Or(version, "devel")}
}

// verify stops the server if it may no longer run.
func (p *peer) verify() error {
	p.mu.Lock()
	verifier, cancel := p.verifier, p.cancel
	p.mu.Unlock()
	if verifier == nil {
		return nil
	}
	err := verifier()
	if err != nil {
		p.mu.Lock()
		p.failedVerify = true
		p.mu.Unlock()
		if cancel != nil {
			cancel(err)
		}
	}
	return err
}

// update changes the peer's condition. It registers the tools and calls Client.Changed
// before it wakes those who wait, so that they find both done.
func (p *peer) update(next condition) {
	p.client.Registry.Set("mcp:"+p.Name, next.offer.tools, nil)
	p.mu.Lock()
	p.reported = next
	p.mu.Unlock()
	if p.client.Changed != nil {
		p.client.Changed(p.describe(next))
	}
	p.mu.Lock()
	p.now = next
	p.mu.Unlock()
	p.client.updated.fire()
}

func (p *peer) current() condition {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.now
}

// await returns the first condition for which waiting is false.
func (p *peer) await(ctx context.Context, waiting func(condition) bool) (condition, error) {
	for {
		updated := p.client.updated.next()
		now := p.current()
		if !waiting(now) {
			return now, nil
		}
		select {
		case <-ctx.Done():
			return now, context.Cause(ctx)
		case <-updated:
		}
	}
}

func (p *peer) status() Status {
	p.mu.Lock()
	reported := p.reported
	p.mu.Unlock()
	return p.describe(reported)
}

func (p *peer) describe(c condition) Status {
	s := Status{Name: p.Name, State: c.state, Tools: []string{}, Skipped: c.offer.skipped, Prompts: c.offer.prompts, Log: p.log.String()}
	s.Instructions = c.offer.instructions
	if c.err != nil {
		s.Error = c.err.Error()
	}
	const bytesPerToken = 4
	for _, t := range c.offer.tools {
		s.Tools = append(s.Tools, t.Name)
		s.Tokens += (len(t.Name) + len(t.Description) + len(t.Schema)) / bytesPerToken
	}
	return s
}
