package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// Transport carries every request, with or without an SDK above it. It turns a
// refusal into a [Failure] while the headers are at hand, and hands the SDKs a
// stream that holds nothing to trip their readers. It follows no redirect, so a
// key goes only where it was meant to.
type Transport struct {
	// Log, if set, is given each request and each event. It never gets headers.
	Log func(string)
	// Header is set on every request, over the adapter's own.
	Header map[string]string

	once sync.Once
	base *http.Transport
}

// Exchange links one attempt to the transport through the SDK between them.
type Exchange struct {
	// Alive is called whenever bytes arrive, keep-alives included.
	Alive func()
	// Failure is the first thing that went wrong below the SDK, which may have
	// garbled or swallowed it.
	Failure error
}

type (
	exchangeKey struct{}
	bodyKey     struct{}
)

// WithExchange returns a context whose requests report to x.
func WithExchange(ctx context.Context, x *Exchange) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

// WithBody returns a context whose request is sent with body in place of the
// SDK's own. go-openai's types lack fields that the services require, and
// patching an SDK's output would mean decoding the whole history at every step.
func WithBody(ctx context.Context, body []byte) context.Context {
	return context.WithValue(ctx, bodyKey{}, body)
}

// Do is RoundTrip under the name that go-openai wants.
func (t *Transport) Do(req *http.Request) (*http.Response, error) { return t.RoundTrip(req) }

// RoundTrip sends a request for a stream. The response's body is an [*Events].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	x, ok := req.Context().Value(exchangeKey{}).(*Exchange)
	if !ok {
		x = &Exchange{Alive: func() {}}
	}
	// The request outlives a finished attempt just long enough to be drained.
	ctx, abort := context.WithCancel(context.WithoutCancel(req.Context()))
	detach := context.AfterFunc(req.Context(), abort)

	req = req.Clone(ctx)
	if body, ok := ctx.Value(bodyKey{}).([]byte); ok {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	resp, err := t.send(req)
	if err != nil {
		detach()
		abort()
		x.Failure = err
		return nil, err
	}
	body := resp.Body
	resp.Body = newEvents(body, x, t.Log, func() {
		detach()
		go drain(body, abort)
	})
	return resp, nil
}

func drain(body io.ReadCloser, abort func()) {
	defer abort()
	defer body.Close()
	defer time.AfterFunc(limits.StreamDrain, abort).Stop()
	_, _ = io.CopyN(io.Discard, body, 4<<10)
}

// Post sends JSON and returns the stream that answers it.
func (t *Transport) Post(ctx context.Context, url string, header http.Header, body any) (*Events, error) {
	req, err := newRequest(ctx, url, header, body)
	if err != nil {
		return nil, err
	}
	resp, err := t.RoundTrip(req) //nolint:bodyclose // the body is what is returned
	if err != nil {
		return nil, err
	}
	return resp.Body.(*Events), nil
}

// Fetch decodes the JSON at url into answer. With a body it posts.
func (t *Transport) Fetch(ctx context.Context, url string, header http.Header, body, answer any) error {
	req, err := newRequest(ctx, url, header, body)
	if err != nil {
		return err
	}
	resp, err := t.send(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(io.LimitReader(resp.Body, limits.AnswerBytes)).Decode(answer); err != nil {
		return Final("%s did not answer with the expected JSON: %v", req.URL.Redacted(), err)
	}
	return nil
}

// Bearer is the usual header for a key, which may be empty.
func Bearer(key string) http.Header {
	if key == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + key}}
}

func newRequest(ctx context.Context, url string, header http.Header, body any) (req *http.Request, err error) {
	method, data := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		if data, err = Encode(body); err != nil {
			return nil, err
		}
	}
	if req, err = http.NewRequestWithContext(ctx, method, url, bytes.NewReader(data)); err != nil {
		return nil, err
	}
	req.Header = header.Clone()
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return req, nil
}

// send returns a response only if its status is a success.
func (t *Transport) send(req *http.Request) (*http.Response, error) {
	t.once.Do(func() {
		t.base = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: limits.Dial}).DialContext,
			TLSHandshakeTimeout: limits.Dial,
			ForceAttemptHTTP2:   true,
			// Pings find a connection that died while the laptop slept.
			HTTP2:           &http.HTTP2Config{SendPingTimeout: 2 * limits.Dial},
			IdleConnTimeout: 90 * time.Second,
			WriteBufferSize: 32 << 10,
		}
	})
	req.Header.Set("User-Agent", "mentask")
	for name, value := range t.Header {
		req.Header.Set(name, value)
	}
	t.logRequest(req)
	resp, err := t.base.RoundTrip(req)
	if err != nil {
		return nil, unreachable(req.URL.Host, err)
	}
	if t.Log != nil {
		t.Log("< " + resp.Status)
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode < http.StatusBadRequest {
		return nil, Final("the server redirects to %s; make that the base URL if you trust it", resp.Header.Get("Location"))
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status alone will do
	if t.Log != nil {
		t.Log("< " + string(body))
	}
	return nil, Classify(resp.StatusCode, resp.Header, body)
}

func (t *Transport) logRequest(req *http.Request) {
	if t.Log == nil {
		return
	}
	var data []byte
	if req.GetBody != nil {
		if body, err := req.GetBody(); err == nil {
			data, _ = io.ReadAll(body) // it is in memory
		}
	}
	t.Log(fmt.Sprintf("> %s %s %s", req.Method, req.URL.Redacted(), bytes.TrimSpace(data)))
}

func unreachable(host string, err error) *Failure {
	f := Retry("cannot reach %s: %v", host, err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	f.Class.Retry = !untrusted && !notTLS
	return f
}
