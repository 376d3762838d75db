package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox/helper"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
)

// network is a network namespace of the sandbox, with the proxy and the forwarded ports
// that listen on its loopback.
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

// forward is a port of the machine that is forwarded into the sandbox, for as long as a
// process uses it.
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

// setUpNetwork gives a process the proxy and its forwarded ports until ctx ends, and
// names the proxy in r.Env. It returns the process's network namespace, or nil for the
// shared one.
func (s *Sandbox) setUpNetwork(ctx context.Context, conn *helper.Conn, spec Spec, p Policy, r *helper.Request) (namespace *os.File, err error) {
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

// forward makes a port of the machine's loopback reachable in the sandbox until ctx
// ends. It does nothing if a sandboxed process already listens on that port.
func (n *network) forward(ctx context.Context, port int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f := n.forwards[port]
	if f == nil {
		stop, err := forwardLoopback(
			func(ipv6 bool) (net.Listener, error) { return n.listen(ipv6, port) },
			func() (net.Conn, error) { return n.dialer.DialLoopback(port) })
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
// called. Connections that are open then stay open.
func forwardLoopback(listen func(ipv6 bool) (net.Listener, error), dial func() (net.Conn, error)) (stop func(), err error) {
	first, err := listen(false)
	if err != nil {
		return nil, err
	}
	listeners := []net.Listener{first}
	if second, err := listen(true); err == nil {
		listeners = append(listeners, second)
	}
	for _, l := range listeners {
		go proxy.Forward(l, dial)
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
