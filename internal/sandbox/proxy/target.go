// Package proxy is the way out of the sandbox: an HTTP and SOCKS5 proxy that asks
// a [Judge] about each connection, and the address guard behind it, which
// web_fetch shares.
package proxy

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// Target is where a connection is meant to go.
type Target struct {
	// Host is an address, or a name in lower case with no final dot.
	Host string
	Port int
	// Private is set if Host is localhost, or an address that is not on the
	// public internet. Loopback is set too if it means this machine.
	Private, Loopback bool
	// Name is set if the judge has allowed a name, and that resolved to the private
	// address in Host.
	Name string
}

// Judge returns nil if a connection may be made, or else why not. It is asked
// about a name before that is looked up, since a look-up can itself carry data
// out. It may block, and is called from many goroutines.
type Judge func(context.Context, Target) error

func (t Target) String() string { return net.JoinHostPort(t.Host, strconv.Itoa(t.Port)) }

// ParseTarget reads HOST:PORT. It refuses a host that could be shown, matched or
// resolved as something else, such as "*" or "0x7f.1".
func ParseTarget(address string) (Target, error) {
	host, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || port == 0 {
		return Target{}, fmt.Errorf("%.100q is not a host and a port", address)
	}
	if addr, err := netip.ParseAddr(host); err == nil && addr.Zone() == "" {
		return addressTarget(addr, int(port)), nil
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if !isName(host) {
		return Target{}, fmt.Errorf("%.100q is not a host's name or address", host)
	}
	return Target{Host: host, Port: int(port), Private: host == "localhost", Loopback: host == "localhost"}, nil
}

func addressTarget(addr netip.Addr, port int) Target {
	addr = addr.Unmap().WithZone("")
	return Target{Host: addr.String(), Port: port, Private: !isPublic(addr), Loopback: addr.IsLoopback() || addr.IsUnspecified()}
}

func isName(host string) bool {
	const longestName = 253
	last := host[strings.LastIndexByte(host, '.')+1:]
	// C libraries read a name that ends in a number as an address.
	isNumber := strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
	return len(host) <= longestName && !isNumber && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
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
