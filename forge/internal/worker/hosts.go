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

// hostGuard holds a worker to the hosts that its plugin names. It runs in the
// agent, as the judge of the proxy that is the worker's only way out.
type hostGuard struct {
	hosts []proxy.Target

	mu       sync.Mutex
	refusals []string
}

// apply also forwards the named ports of this machine as plain TCP, which suits a database.
func (g *hostGuard) apply(spec *sandbox.Spec) {
	spec.Judge, spec.Env = g.judge, append(slices.Clone(spec.Env), native.ProxiedMark+"=1")
	for _, host := range g.hosts {
		if isLocalhost(host) && host.Port != 0 {
			spec.Ports = append(spec.Ports, host.Port)
		}
	}
}

func isLocalhost(t proxy.Target) bool {
	return t.Host == "localhost" || t.Host == "127.0.0.1" || t.Host == "::1"
}

func (g *hostGuard) judge(_ context.Context, t proxy.Target) error {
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

// explain adds the refusals since its last use to what a plugin printed, which
// itself saw only a status 403.
func (g *hostGuard) explain(printed string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.refusals) > 0 && printed != "" && !strings.HasSuffix(printed, "\n") {
		printed += "\n"
	}
	printed += strings.Join(g.refusals, "")
	g.refusals = nil
	return printed
}

// proxyEverything makes package http use the proxy for this machine too, which
// by itself it never does. A native build does the same in its init.
func proxyEverything() {
	if address, err := url.Parse(os.Getenv("HTTP_PROXY")); err == nil && os.Getenv(native.ProxiedMark) != "" {
		http.DefaultTransport.(*http.Transport).Proxy = http.ProxyURL(address)
	}
}
