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
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Transport carries every request, and turns a refusal into a [Failure]. It
// follows no redirect, so a key goes only where it was meant to.
type Transport struct {
	// Log, if set, is given each request and each event. It never gets headers.
	Log func(string)
	// Header is set on every request, and overrides the adapter's headers.
	Header map[string]string
	// Query is added to every address.
	Query string
	// Capture, if set, is given the body of each request for a reply. The function that
	// it returns is called with the answer if the request fails.
	Capture func(body []byte) (refused func(answer string))

	once sync.Once
	base *http.Transport
}

// Request is a request for a reply.
type Request struct {
	// Path follows the endpoint's base URL.
	Path   string
	Header http.Header
	// Body is sent as JSON.
	Body any
}

// Stream posts a request and passes each event of the answer to handle, until
// the stream ends or handle says that the event was the last.
func Stream[Event any](ctx context.Context, e Endpoint, r Request, draft *Draft, handle func(*Event) (last bool, err error)) (err error) {
	body, err := textfile.EncodeJSON(r.Body)
	if err != nil {
		return err
	}
	if e.HTTP.Capture != nil {
		refused := e.HTTP.Capture(body)
		defer func() {
			if f, ok := errors.AsType[*Failure](err); ok && ctx.Err() == nil {
				refused(strings.TrimSpace(f.Error() + "\n" + string(f.body)))
			}
		}()
	}
	// The request outlives a finished attempt just long enough to be drained,
	// which lets the next one use its connection.
	reqCtx, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, abort)()
	resp, err := e.HTTP.send(reqCtx, e.BaseURL+r.Path, r.Header, body)
	if err != nil {
		abort()
		return err
	}
	defer func() { go drain(resp.Body, abort) }()
	return decode(newEvents(resp.Body, draft.Alive, e.HTTP.Log), handle)
}

func drain(body io.ReadCloser, abort func()) {
	defer abort()
	defer body.Close()
	defer time.AfterFunc(limits.StreamDrain, abort).Stop()
	_, _ = io.CopyN(io.Discard, body, 4<<10)
}

// Fetch decodes the JSON at url into answer. With a body it posts.
func (t *Transport) Fetch(ctx context.Context, url string, header http.Header, body, answer any) (err error) {
	var data []byte
	if body != nil {
		if data, err = textfile.EncodeJSON(body); err != nil {
			return err
		}
	}
	resp, err := t.send(ctx, url, header, data)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(io.LimitReader(resp.Body, limits.AnswerBytes)).Decode(answer); err != nil {
		return Permanent("%s did not answer with the expected JSON: %v", url, err)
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

func (t *Transport) newRequest(ctx context.Context, url string, header http.Header, body []byte) (*http.Request, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = strings.Trim(req.URL.RawQuery+"&"+t.Query, "&")
	req.Header = header.Clone()
	req.Header.Set("User-Agent", "mentask")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	for name, value := range t.Header {
		req.Header.Set(name, value)
	}
	if t.Log != nil {
		t.Log(fmt.Sprintf("> %s %s %s", method, req.URL.Redacted(), body))
	}
	return req, nil
}

// send returns a response only if its status is a success.
func (t *Transport) send(ctx context.Context, url string, header http.Header, body []byte) (*http.Response, error) {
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
	req, err := t.newRequest(ctx, url, header, body)
	if err != nil {
		return nil, err
	}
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
		return nil, Permanent("the server redirects to %s; make that the base URL if you trust it", resp.Header.Get("Location"))
	}
	refusal, _ := io.ReadAll(io.LimitReader(resp.Body, limits.ErrorBodyBytes)) // the status alone will do
	if t.Log != nil {
		t.Log("< " + string(refusal))
	}
	return nil, Classify(resp.StatusCode, resp.Header, refusal)
}

func unreachable(host string, err error) *Failure {
	f := Retryable("cannot reach %s: %v", host, err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	f.Class.Retry = !untrusted && !notTLS
	return f
}
