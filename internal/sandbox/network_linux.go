package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox/helper"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// network is a loopback inside the sandbox, with the ways out that we hold open on it.
type network struct {
	conn *helper.Conn
	// namespace is nil for the loopback that commands share.
	namespace *os.File
	dialer    proxy.Dialer

	mu       sync.Mutex
	listener net.Listener
	proxy    *proxy.Server
	forwards map[int]*forward
	// tables are its /proc/net/tcp and tcp6.
	tables []*os.File
	closed bool
}

// forward is a port of the machine that is open inside, for as long as it has users.
type forward struct {
	users int
	stop  context.CancelFunc
}

// sharedNetwork returns the loopback of a helper's commands.
func (s *Sandbox) sharedNetwork(conn *helper.Conn) *network {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.network == nil || s.network.conn != conn {
		s.network.close()
		s.network = &network{conn: conn, dialer: s.opts.Dialer}
	}
	return s.network
}

// connectProcess gives a process its way out until ctx ends. It returns the
// process's network namespace, or nil for the shared one.
func (s *Sandbox) connectProcess(ctx context.Context, conn *helper.Conn, spec Spec, p Policy, r *helper.Request) (namespace *os.File, err error) {
	if !conn.Namespaces || spec.Judge == nil || p.Net || !p.command && !p.Proxied {
		return nil, nil
	}
	n, direct := s.sharedNetwork(conn), "localhost,127.0.0.1,::1,0.0.0.0"
	if !p.command {
		if namespace, err = conn.NewNetwork(); err != nil {
			return nil, err
		}
		n, direct = &network{conn: conn, namespace: namespace, dialer: s.opts.Dialer}, ""
		context.AfterFunc(ctx, n.close)
		s.openCertificates(r)
	}
	for _, port := range spec.Ports {
		n.forward(ctx, port)
	}
	proxyURL, err := n.admit(ctx, spec.Judge)
	if err != nil {
		return nil, fmt.Errorf("start the sandbox's proxy: %w", err)
	}
	if r.Env = proxyEnv(r.Env, proxyURL, direct); p.command {
		r.Env = gradleEnv(r.Env, proxyURL)
	}
	return namespace, nil
}

// proxyEnv names the proxy in every spelling that programs read.
func proxyEnv(env []string, proxyURL, direct string) []string {
	entries := []string{"NO_PROXY=" + direct, "no_proxy=" + direct}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"} {
		entries = append(entries, name+"="+proxyURL)
	}
	// These would win over the usual names, and lead to a proxy that is out of reach.
	for _, name := range []string{"npm_config_proxy", "npm_config_https_proxy", "NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY", "PIP_PROXY", "CARGO_HTTP_PROXY"} {
		if proc.Getenv(env, name) != "" {
			entries = append(entries, name+"="+proxyURL)
		}
	}
	return proc.SetEnv(env, entries...)
}

// gradleEnv names the proxy to Gradle and its wrapper, which read no such variable.
func gradleEnv(env []string, proxyURL string) []string {
	u, err := url.Parse(proxyURL)
	if err != nil {
		return env
	}
	password, _ := u.User.Password()
	options := proc.Getenv(env, "GRADLE_OPTS") + " -Djdk.http.auth.tunneling.disabledSchemes="
	for _, scheme := range []string{"http", "https"} {
		options += fmt.Sprintf(" -D%[1]s.proxyHost=%[2]s -D%[1]s.proxyPort=%[3]s -D%[1]s.proxyUser=%[4]s -D%[1]s.proxyPassword=%[5]s",
			scheme, u.Hostname(), u.Port(), u.User.Username(), password)
	}
	return proc.SetEnv(env, "GRADLE_OPTS="+options)
}

func (n *network) admit(ctx context.Context, judge proxy.Judge) (proxyURL string, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.proxy == nil {
		if n.listener, err = n.listen(false, 0); err != nil {
			return "", err
		}
		n.proxy = proxy.Serve(n.listener, n.dialer)
	}
	return n.proxy.Admit(ctx, judge), nil
}

// forward opens a port of the machine's loopback until ctx ends. A port on which
// a process of the sandbox listens stays that process's.
func (n *network) forward(ctx context.Context, port int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f := n.forwards[port]
	if f == nil {
		stop, err := forwardLoopback(
			func(ipv6 bool) (net.Listener, error) { return n.listen(ipv6, port) },
			func(ctx context.Context) (net.Conn, error) { return n.dialer.DialLoopback(ctx, port) })
		if err != nil {
			return
		}
		if n.forwards == nil {
			n.forwards = map[int]*forward{}
		}
		f = &forward{stop: stop}
		n.forwards[port] = f
	}
	f.users++
	context.AfterFunc(ctx, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if f.users--; f.users == 0 {
			f.stop()
			delete(n.forwards, port)
		}
	})
}

// forwardLoopback listens on 127.0.0.1, and on ::1 where it can, until stop is
// called. What is under way then is still delivered.
func forwardLoopback(listen func(ipv6 bool) (net.Listener, error), dial func(context.Context) (net.Conn, error)) (stop func(), err error) {
	first, err := listen(false)
	if err != nil {
		return nil, err
	}
	listeners := []net.Listener{first}
	if second, err := listen(true); err == nil {
		listeners = append(listeners, second)
	}
	for _, l := range listeners {
		go proxy.Forward(context.Background(), l, dial)
	}
	return func() {
		for _, l := range listeners {
			l.Close()
		}
	}, nil
}

func loopback(ipv6 bool, port int) unix.Sockaddr {
	if ipv6 {
		return &unix.SockaddrInet6{Port: port, Addr: [16]byte(net.IPv6loopback)}
	}
	return &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}
}

func (n *network) listen(ipv6 bool, port int) (net.Listener, error) {
	socket, err := n.conn.Socket(n.namespace, ipv6)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	fd := int(socket.Fd())
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1) // bind says if it mattered
	if err := unix.Bind(fd, loopback(ipv6, port)); err != nil {
		return nil, err
	}
	if err := unix.Listen(fd, limits.ProxyConnections); err != nil {
		return nil, err
	}
	return net.FileListener(socket)
}

func (n *network) close() {
	if n == nil {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.listener != nil {
		n.listener.Close()
	}
	for _, f := range append(n.tables, n.namespace) {
		f.Close() // a nil file only returns an error
	}
	n.tables, n.closed = nil, true
}
