package check

import (
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/mentask-go/mentask/internal/sandbox/proxy"
)

// Hosts lists the targets of the words net=HOST[:PORT], with port 0 for any port. It
// is empty if the plugin has bare net, which opens the whole network.
func (c Capabilities) Hosts() (hosts []proxy.Target) {
	for _, word := range c {
		if address, ok := strings.CutPrefix(word, "net="); ok && !c.Has("net") {
			host, _ := parseHost(address) // add has checked it
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// networked reports whether the plugin may reach at least one host.
func (c Capabilities) networked() bool { return c.Has("net") || len(c.Hosts()) > 0 }

func parseHost(address string) (proxy.Target, error) {
	if _, err := netip.ParseAddr(address); err != nil && strings.Contains(address, ":") && !strings.HasSuffix(address, "]") {
		return proxy.ParseTarget(address)
	}
	host, err := proxy.ParseTarget(net.JoinHostPort(strings.Trim(address, "[]"), "1"))
	host.Port = 0
	return host, err
}

// addHost adds net=address in its canonical spelling, so that rules match it.
func (c *Capabilities) addHost(address string) error {
	host, err := parseHost(address)
	switch {
	case err != nil:
		return fmt.Errorf("%q does not name one host; write one net=… for each, with no scheme, path or wildcard, such as net=api.example.com or net=127.0.0.1:8080", "net="+address)
	case host.Port == 0:
		c.insert("net=" + host.Host)
	default:
		c.insert("net=" + host.String())
	}
	return nil
}
