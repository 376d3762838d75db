// Package link makes one connection to an MCP server: it starts the process or
// reaches the URL, and finds the transport and the protocol that the server speaks.
package link

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/limits"
)

// initializeVersion is the last protocol version that begins with "initialize". It is
// offered first, because every server that predates "server/discover" answers it, while
// some ignore that request or exit on it.
const initializeVersion = "2025-11-25"

// ErrLogin says that the server wants the user to log in.
var ErrLogin = errors.New("it needs a login")

// Target is where a server is: a Command, or a URL.
type Target struct {
	Command string
	Args    []string
	Env     []string
	Dir     string
	// Log receives the process's stderr, and the lines on its stdout that are
	// not messages.
	Log *Log

	URL string
	// Transport is "http" or "sse". If it is empty, they are tried in that order.
	Transport string
	Headers   map[string]string
	// Auth, if set, wraps the requests to the URL's own origin.
	Auth func(http.RoundTripper) http.RoundTripper
}

// Link is a session together with its process or HTTP connections.
type Link struct {
	*sdk.ClientSession
	// release frees the carrier, and says how a process ended by itself.
	release func() error
	// ended is closed when the session ends, and done once err is set too.
	ended, done chan struct{}
	err         error
}

// carrier is a transport that has been prepared for one session.
type carrier struct {
	sdk.Transport
	release func() error
}

// Dial connects. The context bounds the connecting, not the link.
func Dial(ctx context.Context, client *sdk.Client, t Target) (*Link, error) {
	if t.Command == "" {
		return dialURL(ctx, client, t)
	}
	return negotiate(ctx, client, func() (carrier, error) { return startProcess(t) })
}

func dialURL(ctx context.Context, client *sdk.Client, t Target) (*Link, error) {
	dial := func(kind string) (*Link, error) {
		return negotiate(ctx, client, func() (carrier, error) { return openHTTP(t, kind) })
	}
	if t.Transport != "" {
		return dial(t.Transport)
	}
	l, err := dial("http")
	if !rejected(ctx, err) {
		return l, err
	}
	l, sseErr := dial("sse")
	if rejected(ctx, sseErr) {
		return nil, fmt.Errorf("%w; and over SSE: %w", err, sseErr)
	}
	return l, sseErr
}

func negotiate(ctx context.Context, client *sdk.Client, open func() (carrier, error)) (*Link, error) {
	l, err := connect(ctx, client, open, initializeVersion)
	if !rejected(ctx, err) {
		return l, err
	}
	if l, latestErr := connect(ctx, client, open, ""); !rejected(ctx, latestErr) {
		return l, latestErr
	}
	return nil, err
}

// unreachable is a failure that another transport or protocol version would meet too.
type unreachable struct{ error }

func (u unreachable) Unwrap() error { return u.error }

// rejected reports whether err comes from a server that was reached, so that another
// transport or protocol version may work.
func rejected(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() == nil && !errors.As(err, new(unreachable))
}

func connect(ctx context.Context, client *sdk.Client, open func() (carrier, error), version string) (*Link, error) {
	c, err := open()
	if err != nil {
		return nil, unreachable{err}
	}
	l := &Link{release: sync.OnceValue(c.release), ended: make(chan struct{}), done: make(chan struct{})}
	// Some steps of connecting do not heed the context, but all end with the carrier.
	keep := context.AfterFunc(ctx, func() { _ = l.release() })
	l.ClientSession, err = client.Connect(context.WithoutCancel(ctx), c.Transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if !keep() {
		err = context.Cause(ctx)
	}
	if err != nil {
		if ended := l.release(); ended != nil && ctx.Err() == nil {
			return nil, unreachable{ended}
		}
		return nil, HideURL(err)
	}
	go l.watch()
	return l, nil
}

func (l *Link) watch() {
	err := l.Wait()
	close(l.ended)
	if l.err = l.release(); l.err == nil {
		l.err = errors.New("the connection was closed")
		if err != nil {
			l.err = HideURL(err)
		}
	}
	close(l.done)
}

// Done is closed when the session is over and its process is gone.
func (l *Link) Done() <-chan struct{} { return l.done }

// Err says why the session is over, once it is.
func (l *Link) Err() error {
	<-l.done
	return l.err
}

// Close hangs up, and returns when the server's processes are gone.
func (l *Link) Close() {
	go l.ClientSession.Close() // it waits for calls, which a stuck server never ends
	select {
	case <-l.done:
	case <-time.After(limits.MCPGoodbye):
	}
	_ = l.release()
}

// HideURL reduces a network error to its cause. That drops the SDK's wrapping and the
// URL, which may hold a key.
func HideURL(err error) error {
	if u, ok := errors.AsType[*url.Error](err); ok {
		return unreachable{u.Err}
	}
	return err
}

// Ended reports whether the session is over.
func (l *Link) Ended() bool {
	select {
	case <-l.ended:
		return true
	default:
		return false
	}
}

// Lost reports whether a request failed because the session ended, and not because the
// server answered with an error.
func (l *Link) Lost(err error) bool {
	if errors.As(err, new(*jsonrpc.Error)) && !errors.Is(err, sdk.ErrConnectionClosed) {
		return false
	}
	select {
	case <-l.ended:
		return true
	case <-time.After(limits.MCPGoodbye):
		return false
	}
}
