package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/limits"
)

func openHTTP(t Target, kind string) (carrier, error) {
	origin, err := url.Parse(t.URL)
	if err != nil || origin.Host == "" || origin.Scheme != "http" && origin.Scheme != "https" {
		return carrier{}, errors.New("its URL must begin with http:// or https:// and a host")
	}
	pool := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}
	linkCtx, end := context.WithCancel(context.Background())
	r := &originRouter{linkCtx: linkCtx, origin: origin, headers: t.Headers, own: pool, foreign: pool}
	if t.Auth != nil {
		r.own = t.Auth(pool)
	}
	c := carrier{release: func() error {
		end()
		pool.CloseIdleConnections()
		return nil
	}}
	client := &http.Client{Transport: r}
	switch kind {
	case "http":
		c.Transport = &sdk.StreamableClientTransport{Endpoint: t.URL, HTTPClient: client, MaxEventSize: limits.MCPMessageBytes}
	case "sse":
		c.Transport = &sdk.SSEClientTransport{Endpoint: t.URL, HTTPClient: client, MaxEventSize: limits.MCPMessageBytes}
	default:
		end()
		return carrier{}, fmt.Errorf(`the transport %q is not known; use "http" or "sse"`, kind)
	}
	return c, nil
}

// originRouter sends credentials only to the server's own origin, wherever a redirect
// or an SSE endpoint points. It cancels every request when the link closes.
type originRouter struct {
	linkCtx      context.Context
	origin       *url.URL
	headers      map[string]string
	own, foreign http.RoundTripper
}

func (r *originRouter) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	unbind := context.AfterFunc(r.linkCtx, cancel)
	finish := func() { unbind(); cancel() }

	req, next := req.Clone(ctx), r.foreign
	if req.URL.Scheme == r.origin.Scheme && req.URL.Host == r.origin.Host {
		next = r.own
		for name, value := range r.headers {
			req.Header.Set(name, value)
		}
	}
	resp, err := next.RoundTrip(req)
	if err != nil {
		finish()
		return nil, err
	}
	if accepted, ok := ctx.Value(acceptedKey{}).(*atomic.Bool); ok && resp.StatusCode < http.StatusMultipleChoices {
		accepted.Store(true)
	}
	b := &body{Reader: resp.Body, closer: resp.Body, finish: finish}
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		b.Reader = http.MaxBytesReader(nil, resp.Body, limits.MCPMessageBytes)
	}
	resp.Body = b
	return resp, nil
}

type acceptedKey struct{}

// Track returns a context for a request, and a function that reports whether an HTTP
// server has answered that request with a success status.
func Track(ctx context.Context) (tracked context.Context, accepted func() bool) {
	var flag atomic.Bool
	return context.WithValue(ctx, acceptedKey{}, &flag), flag.Load
}

type body struct {
	io.Reader
	closer io.Closer
	finish func()
}

func (b *body) Close() error {
	defer b.finish()
	return b.closer.Close()
}
