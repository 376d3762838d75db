package worker

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/forge/internal/native"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
)

// hostGuard limits a worker to the hosts that its plugin names. It runs in the agent,
// and decides on each request to the proxy, which is the worker's only network access.
type hostGuard struct {
	hosts []proxy.Target

	mu       sync.Mutex
	refusals []string
}

// apply sets up the proxy in spec. It also forwards the named local ports as plain
// TCP, for databases.
func (g *hostGuard) apply(spec *sandbox.Spec) {
	spec.Judge, spec.Env = g.authorize, append(slices.Clone(spec.Env), native.ProxiedMark+"=1")
	for _, host := range g.hosts {
		if isLocalhost(host) && host.Port != 0 {
			spec.Ports = append(spec.Ports, host.Port)
		}
	}
}

func isLocalhost(t proxy.Target) bool {
	return t.Host == "localhost" || t.Host == "127.0.0.1" || t.Host == "::1"
}

func (g *hostGuard) authorize(_ context.Context, t proxy.Target) error {
	if slices.ContainsFunc(g.hosts, func(h proxy.Target) bool {
		return (h.Host == t.Host || isLocalhost(h) && isLocalhost(t)) && (h.Port == 0 || h.Port == t.Port)
	}) {
		return nil
	}
	err := fmt.Errorf("the plugin may not reach %s; that takes //mentask:allow net=%[1]s", t)
	if t.Name != "" {
		err = fmt.Errorf("%s has a private address, and %w", t.Name, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if line := "mentask: " + err.Error() + "\n"; len(g.refusals) < limits.PluginProblems && !slices.Contains(g.refusals, line) {
		g.refusals = append(g.refusals, line)
	}
	return err
}

// appendRefusals adds the refusals since its last call to what a plugin printed. The
// plugin itself sees only a status 403.
func (g *hostGuard) appendRefusals(printed string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.refusals) > 0 && printed != "" && !strings.HasSuffix(printed, "\n") {
		printed += "\n"
	}
	printed += strings.Join(g.refusals, "")
	g.refusals = nil
	return printed
}

// proxyLoopbackToo makes package http use the proxy for loopback addresses too, which
// by default it never does. A native build does the same in its init.
func proxyLoopbackToo() {
	if address, err := url.Parse(os.Getenv("HTTP_PROXY")); err == nil && os.Getenv(native.ProxiedMark) != "" {
		http.DefaultTransport.(*http.Transport).Proxy = http.ProxyURL(address)
	}
}
