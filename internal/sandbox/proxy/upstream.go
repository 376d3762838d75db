package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"

	"github.com/mentask-go/mentask/internal/sys/proc"
)

// upstream returns the user's proxy for a target, or nil.
func (d Dialer) upstream(scheme string, t Target) (*url.URL, error) {
	variable := func(lower, upper string) string {
		return cmp.Or(proc.Getenv(d.Environ, lower), proc.Getenv(d.Environ, upper))
	}
	all := variable("all_proxy", "ALL_PROXY")
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(variable("http_proxy", "HTTP_PROXY"), all),
		HTTPSProxy: cmp.Or(variable("https_proxy", "HTTPS_PROXY"), all),
		NoProxy:    variable("no_proxy", "NO_PROXY"),
	}
	return config.ProxyFunc()(&url.URL{Scheme: scheme, Host: t.String()})
}

func (d Dialer) tunnel(ctx context.Context, upstream *url.URL, t Target) (net.Conn, error) {
	if upstream.Scheme != "http" && upstream.Scheme != "https" {
		through, err := socks.FromURL(upstream, dialFunc(func(network, address string) (net.Conn, error) { return d.dial(ctx, network, address) }))
		if err != nil {
			return nil, err
		}
		return through.(socks.ContextDialer).DialContext(ctx, "tcp", t.String())
	}
	conn, err := d.dial(ctx, "tcp", addressOf(upstream))
	if err != nil {
		return nil, err
	}
	if upstream.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: upstream.Hostname()})
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: t.String()}, Host: t.String(), Header: http.Header{}}
	if user := upstream.User; user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	_ = req.Write(conn) // reading the answer fails too
	buffered := bufio.NewReader(conn)
	resp, err := http.ReadResponse(buffered, req) //nolint:bodyclose // its body is the tunnel
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("it answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return bufferedConn{conn, buffered}, nil
}

type dialFunc func(network, address string) (net.Conn, error)

func (f dialFunc) Dial(network, address string) (net.Conn, error) { return f(network, address) }
