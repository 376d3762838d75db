package proxy

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// Server is the proxy. Processes that share a loopback also share its port, so each gets
// a password that tells the server which judge to ask.
type Server struct {
	dialer   Dialer
	listener net.Listener
	clients  sync.Map // by password
}

type client struct {
	// ctx ends when the client loses its access.
	ctx   context.Context
	judge Judge
}

// Serve serves on l until that is closed.
func Serve(l net.Listener, dialer Dialer) *Server {
	s := &Server{dialer: dialer, listener: l}
	go accept(l, s.serve)
	return s
}

// Admit returns the proxy's URL for one client. When ctx ends, the URL stops
// working and the client's connections are closed.
func (s *Server) Admit(ctx context.Context, judge Judge) (url string) {
	password := rand.Text()
	s.clients.Store(password, client{ctx, judge})
	context.AfterFunc(ctx, func() { s.clients.Delete(password) })
	return "http://mentask:" + password + "@" + s.listener.Addr().String()
}

func (s *Server) client(password string) (client, bool) {
	found, _ := s.clients.Load(password)
	c, ok := found.(client)
	return c, ok && c.ctx.Err() == nil
}

func (s *Server) serve(raw net.Conn) {
	defer raw.Close()
	conn := bufferedConn{raw, bufio.NewReader(raw)}
	_ = conn.SetReadDeadline(time.Now().Add(limits.ProxyGreeting)) // the read says if it is closed
	first, err := conn.buffered.Peek(1)
	switch {
	case err != nil:
	case first[0] == socksVersion:
		s.serveSOCKS(conn)
	default:
		s.serveHTTP(conn)
	}
}

// serveHTTP returns when the connection has ended.
func (s *Server) serveHTTP(conn net.Conn) {
	done := make(chan struct{})
	finish := sync.OnceFunc(func() { close(done) })
	server := &http.Server{
		ReadHeaderTimeout: limits.ProxyGreeting, IdleTimeout: limits.ProxyGreeting, ErrorLog: log.New(io.Discard, "", 0),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				finish()
			}
		},
	}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		credentials := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
		_, password, _ := credentials.BasicAuth()
		switch c, ok := s.client(password); {
		case !ok:
			w.Header().Set("Proxy-Authenticate", `Basic realm="mentask"`)
			http.Error(w, "mentask's sandbox: use the proxy as $HTTPS_PROXY names it, with its password", http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			s.relay(w, r, c, server.ErrorLog)
		case s.connect(w, r, c):
			finish()
		}
	})
	_ = server.Serve(&oneConn{s.listener, conn}) // it returns at its second Accept
	<-done
}

// oneConn is a listener that accepts one given connection.
type oneConn struct {
	net.Listener
	conn net.Conn
}

func (l *oneConn) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (*oneConn) Close() error { return nil }

// connect reports whether it took the connection over.
func (s *Server) connect(w http.ResponseWriter, r *http.Request, c client) bool {
	to, err := s.dialer.Connect(c.ctx, c.judge, r.Host)
	if err != nil {
		fail(w, r, err)
		return false
	}
	from, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		to.Close()
		return false
	}
	_, _ = io.WriteString(from, "HTTP/1.1 200 OK\r\n\r\n") // join finds out if the client has gone
	join(c.ctx, bufferedConn{from, buffered.Reader}, to)
	return true
}

// relay passes on a request in plain HTTP.
func (s *Server) relay(w http.ResponseWriter, r *http.Request, c client, errorLog *log.Logger) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	// The judge gets the process's context and not the request's, so that a question to
	// the user stays open when the client times out and tries again.
	judge := func(_ context.Context, t Target) error { return c.judge(c.ctx, t) }
	r.Header.Del("Upgrade") // such a connection is made with CONNECT
	relay := httputil.ReverseProxy{
		Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		Transport: s.dialer.Transport(judge), FlushInterval: -1, ErrorHandler: fail, ErrorLog: errorLog,
	}
	relay.ServeHTTP(w, r.WithContext(ctx))
}

func fail(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusBadGateway
	if _, refused := errors.AsType[*RefusedError](err); refused {
		status = http.StatusForbidden
	}
	http.Error(w, "mentask's sandbox: "+err.Error(), status)
}
