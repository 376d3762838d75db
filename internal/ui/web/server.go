// Package web is the front end for browsers and programs: an HTTP API over a
// [hub.Hub], and the page that uses it.
package web

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

// Options configure a [Server].
type Options struct {
	// Listen is an address and a port. Port 0 takes a free one.
	Listen string
	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
	// Unencrypted allows an address other than loopback with no TLS.
	Unencrypted bool
	// Hosts are names that the server answers to, beside localhost and addresses.
	// The first is used in its link.
	Hosts   []string
	Version string
	// Suggestions are prompts that the page offers in a new conversation.
	Suggestions []string
}

// Server serves one workspace.
type Server struct {
	hub         *hub.Hub
	access      *authenticator
	listener    net.Listener
	url         string
	version     string
	suggestions []string
	hosts       []string
	loopback    bool
	crossOrigin http.CrossOriginProtection
}

// Listen opens the port. Nothing is answered before [Server.Serve].
func Listen(h *hub.Hub, opts Options) (*Server, error) {
	address, err := net.ResolveTCPAddr("tcp", opts.Listen)
	if err != nil {
		return nil, &app.ConfigError{Err: fmt.Errorf("--listen takes ADDRESS:PORT, such as 127.0.0.1:8080: %w", err)}
	}
	encrypted := opts.CertFile != "" || opts.KeyFile != ""
	if !address.IP.IsLoopback() && !encrypted && !opts.Unencrypted {
		return nil, &app.ConfigError{Err: fmt.Errorf("other machines can reach %s and would see every token; give --tls-cert and --tls-key, or --unencrypted on a network that you trust", opts.Listen)}
	}
	var certificate tls.Certificate
	if encrypted {
		if certificate, err = tls.LoadX509KeyPair(opts.CertFile, opts.KeyFile); err != nil {
			return nil, &app.ConfigError{Err: fmt.Errorf("--tls-cert and --tls-key: %w", err)}
		}
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --listen", err)
	}
	s := &Server{hub: h, listener: listener, version: opts.Version, suggestions: opts.Suggestions, loopback: address.IP.IsLoopback()}
	port := listener.Addr().(*net.TCPAddr).Port
	s.access = newAuthenticator(principals.Open(h.Workspace().Dirs()), port)

	name, _, _ := net.SplitHostPort(opts.Listen) // it was resolved above
	if address.IP == nil || address.IP.IsUnspecified() {
		name, _ = os.Hostname() // with none, the user puts an address in the link
	}
	for _, host := range append(opts.Hosts, name) {
		s.hosts = append(s.hosts, strings.ToLower(host))
	}
	if !s.loopback {
		name = s.hosts[0]
	}
	s.url = "http://" + net.JoinHostPort(name, strconv.Itoa(port))
	if encrypted {
		s.listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
		s.url = "https" + strings.TrimPrefix(s.url, "http")
	}
	return s, nil
}

// URL is the server's address.
func (s *Server) URL() string { return s.url }

// NewLink returns an address that signs one browser in as the owner.
func (s *Server) NewLink() string { return s.url + s.access.newLink() }

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: s.handler(), ReadHeaderTimeout: limits.StreamStall, IdleTimeout: limits.RequestTime,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    log.New(io.Discard, "", 0), // or every failed TLS handshake would be printed
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, r *http.Request) { s.report(w, r, s.access.login(w, r)) })
	mux.Handle("GET /{$}", s.signedIn(servePage))
	mux.Handle("GET /page/{file}", s.signedIn(servePage))
	for _, route := range s.routes() {
		mux.Handle(route.method+" "+apiPrefix+route.path, s.signedIn(route.serve))
	}
	mux.Handle("/", s.signedIn(func(_ http.ResponseWriter, r request) error {
		return fmt.Errorf("%w: there is no route %s %s; %s/openapi.json lists them", hub.ErrNotFound, r.Method, r.URL.Path, apiPrefix)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if err := s.checkSite(r); err != nil {
			s.report(w, r, err)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// request is an HTTP request with the principal who sent it.
type request struct {
	*http.Request
	who principals.Principal
}

func (s *Server) signedIn(serve func(http.ResponseWriter, request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, err := s.access.identify(r)
		if err == nil {
			err = serve(w, request{r, who})
		}
		s.report(w, r, err)
	})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only when the client has gone
}
