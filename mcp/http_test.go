package mcp

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func streamable() http.Handler {
	s := mockServer()
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, nil)
}

func listen(t *testing.T, h http.HandlerFunc) string {
	s := httptest.NewServer(h)
	t.Cleanup(s.Close)
	return s.URL
}

func TestTransports(t *testing.T) {
	sse := sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return mockServer() }, nil)
	for _, tt := range []struct {
		name, transport string
		handler         http.Handler
	}{{"http", "http", streamable()}, {"sse", "sse", sse}, {"http unsaid", "", streamable()}, {"sse unsaid", "", sse}} {
		t.Run(tt.name, func(t *testing.T) {
			at := listen(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("X-Key") != "open" {
					t.Errorf("%s came without the header", r.Method)
				}
				tt.handler.ServeHTTP(w, r)
			})
			r := newRig(t).start(Server{Name: "m", URL: at, Transport: tt.transport, Headers: map[string]string{"X-Key": "open"}})
			r.want("mcp__m__grow", `{}`, "ok", false)
			r.until(func(s Status) bool { return slices.Contains(s.Tools, "mcp__m__grown") })
		})
	}
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	handler := streamable()
	elsewhere := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "" {
			t.Error("the header followed a redirect")
		}
		handler.ServeHTTP(w, r)
	})
	at := listen(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)
	newRig(t).start(Server{Name: "m", URL: at, Headers: map[string]string{"X-Key": "open"}}).want("mcp__m__echo", `{}`, "{}", false)
}

func TestForgottenSession(t *testing.T) {
	var handler atomic.Value
	handler.Store(streamable())
	at := listen(t, func(w http.ResponseWriter, r *http.Request) { handler.Load().(http.Handler).ServeHTTP(w, r) })
	r := newRig(t).start(Server{Name: "m", URL: at})
	handler.Store(streamable())
	r.want("mcp__m__echo", `{"a":1}`, `{"a":1}`, false)
}

func TestFailureDoesNotQuoteTheURL(t *testing.T) {
	at := listen(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	s := newRig(t).start(Server{Name: "m", URL: at + "/?key=hunter2"}).Status()[0]
	if s.State != failed || strings.Contains(s.Error, "hunter2") {
		t.Errorf("status = %+v", s)
	}
}

func TestWrongKeyIsNoCallForALogin(t *testing.T) {
	r := newRig(t)
	r.LoadLogin, r.SaveLogin = func(string) (string, error) { return "", nil }, func(string, string) error { return nil }
	s := r.start(Server{Name: "m", URL: newGuarded(t).url + "/mcp", Headers: map[string]string{"authorization": "Bearer stale"}}).Status()[0]
	if s.State != failed || !strings.Contains(s.Error, "Unauthorized") {
		t.Errorf("status = %+v", s)
	}
}

// guarded is a server with its own authorization server.
type guarded struct {
	mu              sync.Mutex
	url             string
	issued          int
	access, refresh string
	// granted is what the last login asked for, and needed what the server wants.
	granted, needed string
}

func newGuarded(t *testing.T) *guarded {
	g, inner := &guarded{needed: "read"}, streamable()
	g.url = listen(t, func(w http.ResponseWriter, r *http.Request) {
		if g.admit(w, r) {
			inner.ServeHTTP(w, r)
		}
	})
	return g
}

func (g *guarded) admit(w http.ResponseWriter, r *http.Request) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	reply := func(status int, v map[string]any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(v)
	}
	switch r.URL.Path {
	case "/.well-known/oauth-protected-resource/mcp":
		reply(200, map[string]any{"resource": g.url + "/mcp", "authorization_servers": []string{g.url}})
	case "/register":
		reply(201, map[string]any{"client_id": "client", "token_endpoint_auth_method": "none"})
	case "/authorize":
		g.granted = r.FormValue("scope")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	case "/token":
		if r.FormValue("code") != "c" && r.FormValue("refresh_token") != g.refresh {
			reply(400, map[string]any{"error": "invalid_grant"})
			break
		}
		g.issued++
		g.access, g.refresh = fmt.Sprint("access", g.issued), fmt.Sprint("refresh", g.issued)
		reply(200, map[string]any{"access_token": g.access, "refresh_token": g.refresh, "token_type": "Bearer"})
	case "/mcp":
		switch {
		case r.Header.Get("Authorization") != "Bearer "+g.access:
			w.Header().Set("WWW-Authenticate", `Bearer scope="read"`)
			reply(401, nil)
		case !strings.Contains(g.granted, g.needed):
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+g.needed+`"`)
			reply(403, nil)
		default:
			return true
		}
	default:
		reply(404, nil)
	}
	return false
}

func (g *guarded) set(field *string, value string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	*field = value
}

func TestOAuth(t *testing.T) {
	g := newGuarded(t)
	var kept, concealed sync.Map
	open := func() *rig {
		r := newRig(t)
		r.LoadLogin = func(key string) (string, error) { v, _ := kept.LoadOrStore(key, ""); return v.(string), nil }
		r.SaveLogin = func(key, value string) error { kept.Store(key, value); return nil }
		r.Conceal = func(secrets ...string) { concealed.Store(secrets[0], true) }
		return r.start(Server{Name: "m", URL: g.url + "/mcp"})
	}
	login := func(r *rig) {
		t.Helper()
		err := r.Login(t.Context(), "m", func(page string) {
			if resp, err := http.Get(page); err == nil {
				resp.Body.Close()
			}
		})
		if err != nil || r.Wait(t.Context(), nil) != nil {
			t.Fatal(err)
		}
		r.want("mcp__m__echo", `{}`, "{}", false)
	}
	first := open()
	if s := first.Status()[0]; s.State != needsLogin {
		t.Fatalf("before the login: %+v", s)
	}
	login(first)

	// Two processes take turns to spend the refresh token.
	second := open()
	for _, r := range []*rig{second, first} {
		g.set(&g.access, "expired")
		r.want("mcp__m__echo", `{}`, "{}", false)
	}
	if _, ok := concealed.Load("access3"); !ok {
		t.Error("a refreshed token was not concealed")
	}

	g.set(&g.needed, "write")
	first.want("mcp__m__echo", `{}`, "mentask mcp login m", true)
	login(first)
	second.want("mcp__m__echo", `{}`, "{}", false)

	if err := first.Logout("m"); err != nil || open().Status()[0].State != needsLogin {
		t.Errorf("the login outlasted Logout: %v", err)
	}
}
