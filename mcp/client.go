// Package mcp speaks the Model Context Protocol both ways.
//
// A [Client] keeps the tools of other programs' servers in a registry, where
// their calls take the same path as any other. [Serve] offers a registry's tools
// to another agent.
package mcp

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/policy/mcpnames"
	"github.com/mentask-go/mentask/tools"
)

// Server says how to reach an MCP server: by a Command or at a URL.
type Server struct {
	Name string

	Command string
	Args    []string
	// Env is the command's whole environment. Nil means that of this process.
	Env []string
	Dir string

	URL string
	// Transport is "http" or "sse". If it is empty, they are tried in that order.
	Transport string
	// Headers are sent to the URL's own origin only.
	Headers map[string]string
	// ClientID, ClientSecret and CallbackPort are for logging in to a server
	// that does not register OAuth clients by itself.
	ClientID, ClientSecret string
	CallbackPort           int
	// ClientMetadataURL is the https address of a client ID metadata document. It
	// is the client's id wherever the server supports that.
	ClientMetadataURL string

	// Include, if not empty, names the only tools to take, and Exclude those to
	// leave, both as the server spells them.
	Include, Exclude []string
	// Timeout is how long the server may be silent about a call. Zero means
	// five minutes.
	Timeout time.Duration
	// Disabled servers are started only by [Client.Enable].
	Disabled bool
	// Verify, if set, is asked before each start and each call. Its error stops
	// the server.
	Verify func() error
}

// Status is how a server is doing.
type Status struct {
	Name string `json:"name"`
	// State is "starting", "ready", "restarting", "login" (it needs one),
	// "failed" or "off".
	State string `json:"state"`
	// Error says why the server is not ready.
	Error string `json:"error,omitempty"`
	// Tools are the names under which its tools are registered.
	Tools []string `json:"tools"`
	// Tokens estimates what declaring them all would add to each request.
	Tokens int `json:"tokens"`
	// Skipped says what was left out, and why.
	Skipped []string `json:"skipped,omitempty"`
	Prompts []Prompt `json:"prompts,omitempty"`
	// Log is the end of the server's stderr, as it was written.
	Log string `json:"log,omitempty"`
	// Instructions are the server's advice on how to use its tools.
	Instructions string `json:"instructions,omitempty"`
}

// Prompt is a template for a user's message that a server offers.
type Prompt struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Arguments are in order. Required lists those that must be given.
	Arguments []string `json:"arguments,omitempty"`
	Required  []string `json:"required,omitempty"`
}

// Client runs MCP servers. Set its fields, of which only Registry is needed,
// before the first call. Its methods are safe for concurrent use.
type Client struct {
	Registry *tools.Registry
	// Version is the program's, as servers are told it.
	Version string
	// Changed is called when a server's state or offers have changed. It must
	// not block, nor call any method but Status.
	Changed func(Status)
	// LoadLogin and SaveLogin keep OAuth logins. A key without one has the
	// value "". Without them no login is possible.
	LoadLogin func(key string) (string, error)
	SaveLogin func(key, value string) error
	// Conceal is told of each token in use, so that it can be scrubbed.
	Conceal func(secrets ...string)
	// Asker, if set, lets servers ask the user questions during a call. It is given the
	// call's Session, and returns nil if nobody is there to answer. An answer need not
	// be one of the options. An empty one means that the user gave none.
	Asker func(session string) func(ctx context.Context, question string, options []string) (string, error)

	// changing orders the starting and stopping of servers, which take a while.
	changing sync.Mutex
	closed   bool

	mu    sync.Mutex
	peers []*peer
	// updated fires whenever the condition of a server has changed.
	updated signal
}

// Set makes these the servers in use, and returns without waiting for any to
// start. One that is running as it is defined here keeps running.
func (c *Client) Set(servers []Server) {
	c.changing.Lock()
	defer c.changing.Unlock()
	if !c.closed {
		c.set(servers)
	}
}

// Close ends all servers and their processes, for good.
func (c *Client) Close() {
	c.changing.Lock()
	defer c.changing.Unlock()
	c.closed = true
	c.set(nil)
}

func (c *Client) set(servers []Server) {
	var all []string
	for _, s := range servers {
		all = append(all, s.Name)
	}
	prefixes, stale := mcpnames.Prefixes(all), c.snapshot()
	var next, fresh []*peer
	for i, s := range servers {
		if slices.Contains(all[i+1:], s.Name) {
			continue
		}
		if at := slices.IndexFunc(stale, func(p *peer) bool { return p.reuseFor(s, prefixes[s.Name]) }); at >= 0 {
			next, stale = append(next, stale[at]), slices.Delete(stale, at, at+1)
			continue
		}
		p := newPeer(c, s, prefixes[s.Name])
		next, fresh = append(next, p), append(fresh, p)
	}
	var stopping sync.WaitGroup
	for _, p := range stale {
		stopping.Go(p.stop)
	}
	stopping.Wait()
	for _, p := range fresh {
		if !p.Disabled {
			p.start()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.peers = next
}

// reuseFor reports whether p can keep running as the server s, and if so takes over its
// Verify.
func (p *peer) reuseFor(s Server, prefix string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	verify := s.Verify
	if s.Verify = nil; p.prefix != prefix || p.failedVerify || !reflect.DeepEqual(p.Server, s) {
		return false
	}
	p.verifier = verify
	return true
}

// Enable stops a server, or starts it afresh, until its definition changes.
func (c *Client) Enable(name string, on bool) error {
	c.changing.Lock()
	defer c.changing.Unlock()
	p, err := c.peer(name)
	if err != nil {
		return err
	}
	if p.stop(); on {
		p.start()
	}
	return nil
}

// Wait returns once no server that matters is starting, or when ctx ends, and
// names those that still are. If matters is nil, all do.
func (c *Client) Wait(ctx context.Context, matters func(server string) bool) (late []string) {
	for {
		updated := c.updated.next()
		late = nil
		for _, p := range c.snapshot() {
			if p.current().state == starting && (matters == nil || matters(p.Name)) {
				late = append(late, p.Name)
			}
		}
		if late == nil || ctx.Err() != nil {
			return late
		}
		select {
		case <-ctx.Done():
		case <-updated:
		}
	}
}

// Status describes each server.
func (c *Client) Status() []Status {
	all := []Status{}
	for _, p := range c.snapshot() {
		all = append(all, p.status())
	}
	return all
}

func (c *Client) snapshot() []*peer {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.peers)
}

func (c *Client) peer(name string) (*peer, error) {
	for _, p := range c.snapshot() {
		if p.Name == name {
			return p, nil
		}
	}
	return nil, fmt.Errorf("no MCP server named %q is in use", name)
}
