// Package oauth holds a user's login to an MCP server: it makes one in the
// browser, keeps it, refreshes it and adds its token to requests.
package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mentask-go/mentask/mcp/internal/link"
)

// Account is the login to one URL. It never opens a browser by itself.
type Account struct {
	// URL is the server's. A login is kept by URL and not by name, so that a
	// workspace cannot get a token by giving its server a familiar name.
	URL string
	// Load gives "" for a key that has no value, and Save with "" removes one.
	Load func(key string) (string, error)
	Save func(key, value string) error
	// Conceal is told of each secret.
	Conceal func(values ...string)

	mu     sync.Mutex
	saved  record
	loaded bool
}

// record is what is kept between runs.
type record struct {
	Config *oauth2.Config `json:"config,omitempty"`
	Token  *oauth2.Token  `json:"token,omitempty"`
	// Wanted are the scopes that the server found missing, for the next login.
	Wanted []string `json:"wanted,omitempty"`
}

func (a *Account) key() string {
	sum := sha256.Sum256([]byte(a.URL))
	return fmt.Sprintf("mcp-%x", sum[:12])
}

// load reads the saved record. One that cannot be read counts as no login.
func (a *Account) load() {
	a.saved, a.loaded = record{}, true
	text, _ := a.Load(a.key())
	data, _ := base64.StdEncoding.DecodeString(text)
	var r record
	if json.Unmarshal(data, &r) == nil && (r.Token == nil || r.Config != nil) {
		a.setRecord(r)
	}
}

func (a *Account) setRecord(r record) {
	a.saved, a.loaded = r, true
	if r.Token != nil {
		a.Conceal(r.Token.AccessToken, r.Token.RefreshToken, r.Config.ClientSecret)
	}
}

func (a *Account) save(r record) error {
	a.setRecord(r)
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return a.Save(a.key(), base64.StdEncoding.EncodeToString(data))
}

// Logout forgets the login.
func (a *Account) Logout() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.setRecord(record{})
	return a.Save(a.key(), "")
}

// token returns an access token other than rejected, refreshing it if need be, or
// noToken. rejected is the token that the server has just refused, noToken if it
// refused a request without one, or "" on the first try.
func (a *Account) token(ctx context.Context, via http.RoundTripper, rejected string) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	usable := func() bool { return a.saved.Token.Valid() && a.saved.Token.AccessToken != rejected }
	if !a.loaded || a.saved.Token != nil && !usable() || rejected == noToken {
		a.load() // another process may have logged in, or spent the refresh token
	}
	r := a.saved
	switch {
	case usable():
		return r.Token.AccessToken, nil
	case r.Token == nil || r.Token.RefreshToken == "":
		return noToken, nil
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: via})
	fresh, err := r.Config.TokenSource(ctx, &oauth2.Token{RefreshToken: r.Token.RefreshToken}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < http.StatusInternalServerError {
		return noToken, nil
	} else if err != nil {
		return noToken, fmt.Errorf("refreshing the login: %w", err)
	}
	r.Token = fresh
	return fresh.AccessToken, a.save(r)
}

// noToken stands for a request without a token. It is not "", which means that nothing
// has been rejected yet.
const noToken = "-"

// Authorize wraps a transport so that its requests carry the login. A request that
// needs a new one fails with [link.ErrLogin].
func (a *Account) Authorize(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		if req.Header.Get("Authorization") != "" {
			return next.RoundTrip(req)
		}
		rejected := ""
		// Three tokens may be tried: ours, one that another process saved, and a refreshed one.
		for range 3 {
			token, err := a.token(req.Context(), next, rejected)
			if err != nil {
				return nil, err
			} else if token == noToken && rejected != "" {
				break
			}
			resp, err := send(next, req, token)
			if err != nil || !needsLogin(resp) || isOptional(req) {
				return resp, err
			}
			resp.Body.Close()
			if resp.StatusCode == http.StatusForbidden && !a.noteMissingScopes(token, bearerParam(resp, "scope")) {
				break
			}
			rejected = token
		}
		return nil, link.ErrLogin
	})
}

// isOptional reports whether the SDK can do without a request of a running session: the
// GET for its event stream, or the DELETE that ends it.
func isOptional(req *http.Request) bool {
	return req.Method != http.MethodPost && req.Header.Get("Mcp-Protocol-Version") != ""
}

// noteMissingScopes saves the scopes that token lacks, for the next login. If another
// process has logged in meanwhile, it saves nothing and reports that the new token is
// worth trying.
func (a *Account) noteMissingScopes(token, scopes string) (retry bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.load()
	r := a.saved
	if r.Token != nil && r.Token.AccessToken != token {
		return true
	}
	r.Wanted = union(r.Wanted, strings.Fields(scopes))
	_ = a.save(r) // the caller's error already says to log in
	return false
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// needsLogin reports whether a response asks for a login, or for one with more scopes.
func needsLogin(resp *http.Response) bool {
	return resp.StatusCode == http.StatusUnauthorized ||
		resp.StatusCode == http.StatusForbidden && bearerParam(resp, "error") == "insufficient_scope"
}

func bearerParam(resp *http.Response, name string) string {
	all, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate"))
	for _, c := range all {
		if c.Scheme == "bearer" && c.Params[name] != "" {
			return c.Params[name]
		}
	}
	return ""
}

// send sends a copy of req, so that req can be sent again.
func send(next http.RoundTripper, req *http.Request, token string) (*http.Response, error) {
	req = req.Clone(req.Context())
	if token != noToken {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if req.GetBody != nil {
		var err error
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return next.RoundTrip(req)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
