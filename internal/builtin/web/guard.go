package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
)

// dial resolves a name once and connects to the very address that it checked, so
// a name that answers differently the second time gains nothing.
func (f fetcher) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := f.Resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	for _, addr := range addrs {
		if !isPublic(addr) && !f.Private(host) {
			return nil, fmt.Errorf("%s has the private address %s; the user can allow it by adding %q to allow_private under [web_fetch] in their config.toml", host, addr.Unmap(), host)
		}
	}
	err = errors.New(host + " has no address")
	for _, addr := range addrs {
		var conn net.Conn
		if conn, err = f.Dial(ctx, network, net.JoinHostPort(addr.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if raw := addr.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(addr) { // NAT64 carries an IPv4 address
		addr = netip.AddrFrom4([4]byte(raw[12:]))
	}
	// Beyond what netip knows: "this network", carrier NAT, protocol assignments,
	// benchmarking, reserved, and IPv6 ranges that tunnel to IPv4 or are site-local.
	for _, prefix := range []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10"} {
		if netip.MustParsePrefix(prefix).Contains(addr) {
			return false
		}
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate()
}
