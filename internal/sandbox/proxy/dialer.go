package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/mentask-go/mentask/internal/limits"
)

// Dialer makes the connections that a judge allows. The zero value connects directly.
type Dialer struct {
	// Environ is the user's environment. Its HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and
	// NO_PROXY choose an upstream proxy.
	Environ []string
	// Resolve and Dial default to those of package net.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// RefusedError holds a judge's reason.
type RefusedError struct{ Err error }

func (e *RefusedError) Error() string { return e.Err.Error() }
func (e *RefusedError) Unwrap() error { return e.Err }

// route says how to reach an allowed target: through an upstream proxy, or else at the
// addresses that were checked. The name is not resolved again, which defeats DNS
// rebinding.
type route struct {
	target   Target
	upstream *url.URL
	addrs    []netip.Addr
}

func (d Dialer) route(ctx context.Context, judge Judge, scheme, address string) (r route, err error) {
	if r.target, err = ParseTarget(address); err != nil {
		return r, err
	}
	if err := judge(ctx, r.target); err != nil {
		return r, &RefusedError{err}
	}
	if r.upstream, err = d.upstream(scheme, r.target); err != nil {
		return r, err
	}
	if addr, err := netip.ParseAddr(r.target.Host); err == nil {
		r.addrs = []netip.Addr{addr}
		return r, nil
	}
	if r.target.Loopback {
		r.addrs = loopbacks()
		return r, nil
	}
	resolve := d.Resolve
	if resolve == nil {
		resolve = net.DefaultResolver.LookupNetIP
	}
	wait := limits.ProxyDial
	if r.upstream != nil {
		wait = limits.ProxyLookupBehindUpstream
	}
	lookup, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	// Behind a proxy, often only the proxy can look outside names up.
	if r.addrs, err = resolve(lookup, "ip", r.target.Host); err != nil && r.upstream == nil {
		return r, err
	}
	for _, addr := range r.addrs {
		if t := addressTarget(addr, r.target.Port); t.Private {
			t.Name = r.target.Host
			if err := judge(ctx, t); err != nil {
				return r, &RefusedError{err}
			}
		}
	}
	return r, nil
}

func loopbacks() []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}

func (d Dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if d.Dial != nil {
		return d.Dial(ctx, network, address)
	}
	return (&net.Dialer{Timeout: limits.ProxyDial}).DialContext(ctx, network, address)
}

// dialAny tries the addresses in order, and reports the first failure.
func (d Dialer) dialAny(ctx context.Context, addrs []netip.Addr, port int) (net.Conn, error) {
	var first error
	for _, addr := range addrs {
		conn, err := d.dial(ctx, "tcp", net.JoinHostPort(addr.Unmap().String(), strconv.Itoa(port)))
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, errors.New("the name has no address"))
}

// DialLoopback connects to a port of this machine. The caller has judged it.
func (d Dialer) DialLoopback(port int) (net.Conn, error) {
	return d.dialAny(context.Background(), loopbacks(), port)
}

// Connect opens a stream to HOST:PORT, if the judge allows it.
func (d Dialer) Connect(ctx context.Context, judge Judge, address string) (net.Conn, error) {
	r, err := d.route(ctx, judge, "https", address)
	if err != nil {
		return nil, err
	}
	if r.upstream == nil {
		return d.dialAny(ctx, r.addrs, r.target.Port)
	}
	ctx, cancel := context.WithTimeout(ctx, limits.ProxyDial)
	defer cancel()
	conn, err := d.tunnel(ctx, r.upstream, r.target)
	if err != nil {
		return nil, fmt.Errorf("the user's proxy %s: %w", r.upstream.Host, err)
	}
	return conn, nil
}

func addressOf(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
}

// Transport sends the requests that the judge allows, each on a connection of its own.
func (d Dialer) Transport(judge Judge) http.RoundTripper { return transport{d, judge} }

type transport struct {
	Dialer
	judge Judge
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	r, err := t.route(req.Context(), t.judge, req.URL.Scheme, addressOf(req.URL))
	if err != nil {
		return nil, err
	}
	// A relayed request must keep the encodings that its client asked for.
	once := &http.Transport{DisableKeepAlives: true, DisableCompression: req.RequestURI != "", Proxy: http.ProxyURL(r.upstream), DialContext: t.dial}
	if r.upstream == nil {
		once.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return t.dialAny(ctx, r.addrs, r.target.Port)
		}
	}
	return once.RoundTrip(req)
}
