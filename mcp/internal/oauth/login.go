package oauth

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/mcp/internal/link"
)

// Login is one OAuth authorization in the user's browser.
type Login struct {
	// ClientID and ClientSecret are for a server that does not register clients
	// by itself. Such a client's redirect usually has a fixed Port.
	ClientID, ClientSecret string
	Port                   int
	// MetadataURL is the client's id at a server that reads client ID metadata documents.
	MetadataURL string
	// Visit sends the user to a page.
	Visit func(page string)

	challenge atomic.Pointer[http.Header]
}

// CaptureChallenge wraps a transport to record the header with which the server asks
// for a login. It sends no token.
func (l *Login) CaptureChallenge(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := next.RoundTrip(req)
		if err != nil || !needsLogin(resp) || isOptional(req) {
			return resp, err
		}
		resp.Body.Close()
		l.challenge.CompareAndSwap(nil, &resp.Header)
		return nil, link.ErrLogin
	})
}

// Run logs in and saves the result. If [Login.CaptureChallenge] recorded no challenge,
// the server's well-known addresses are asked.
func (l *Login) Run(ctx context.Context, a *Account) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.MCPLogin, fmt.Errorf("the browser did not come back within %s", limits.MCPLogin))
	defer cancel()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", l.Port))
	if err != nil {
		return fmt.Errorf("listening for the browser: %w", err)
	}
	defer listener.Close()

	req, err := http.NewRequestWithContext(ctx, http.MethodPost, a.URL, nil)
	if err != nil {
		return link.HideURL(err)
	}
	config := l.config(a, listener)
	config.Client = &http.Client{Transport: withRootIssuer(req.URL, http.DefaultTransport)}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}
	if header := l.challenge.Load(); header != nil {
		refusal.Header = *header
	}
	return handler.Authorize(ctx, req, refusal)
}

func (l *Login) config(a *Account, listener net.Listener) *auth.AuthorizationCodeHandlerConfig {
	a.mu.Lock()
	a.load()
	wanted := a.saved.Wanted
	a.mu.Unlock()

	c := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           fmt.Sprintf("http://%s/callback", listener.Addr()),
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true, // it must still match
		ScopeFilter:           func(found []string) []string { return union(found, wanted) },
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return l.fetchCode(ctx, listener, args.URL)
		},
		NewTokenSource: func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			a.mu.Lock()
			defer a.mu.Unlock()
			return oauth2.StaticTokenSource(token), a.save(record{config, token, wanted})
		},
	}
	if l.MetadataURL != "" {
		c.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: l.MetadataURL}
	}
	if l.ClientID == "" {
		c.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mentask", RedirectURIs: []string{c.RedirectURL},
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return c
	}
	// Other clients' settings register this spelling of the address.
	c.RedirectURL = strings.Replace(c.RedirectURL, "127.0.0.1", "localhost", 1)
	c.PreregisteredClient = &oauthex.ClientCredentials{ClientID: l.ClientID}
	if l.ClientSecret != "" {
		c.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: l.ClientSecret}
	}
	return c
}

// fetchCode sends the user to the page, and waits for the redirect that answers it.
func (l *Login) fetchCode(ctx context.Context, listener net.Listener, page string) (*auth.AuthorizationResult, error) {
	u, err := url.Parse(page)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return nil, fmt.Errorf("the server's login page %q is not a web address", page)
	}
	state, answers := u.Query().Get("state"), make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: limits.MCPWait, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintln(w, "You can close this page and go back to mentask.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // it ends with the login
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, limits.MCPGoodbye)
		defer cancel()
		_ = server.Shutdown(ctx) // lets the page get out first
		server.Close()
	}()

	l.Visit(page)
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case q := <-answers:
		if q.Get("code") == "" {
			return nil, fmt.Errorf("the login was refused: %s", strings.TrimSpace(q.Get("error")+" "+q.Get("error_description")))
		}
		return &auth.AuthorizationResult{Code: q.Get("code"), State: state, Iss: q.Get("iss")}, nil
	}
}
