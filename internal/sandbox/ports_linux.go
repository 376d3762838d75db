package sandbox

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
)

// readListeners adds the listening sockets of a /proc/net/tcp to ports, by inode.
func readListeners(table io.Reader, ports map[string]int) {
	const listening = "0A"
	lines := bufio.NewScanner(table)
	lines.Scan() // the heading
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) < 10 || fields[3] != listening {
			return // the kernel lists the listening sockets first
		}
		_, hex, _ := strings.Cut(fields[1], ":")
		port, _ := strconv.ParseUint(hex, 16, 16) // written by the kernel
		ports[fields[9]] = int(port)
	}
}

func machineListens(port int) bool {
	ports := map[string]int{}
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		if table, err := os.Open(name); err == nil {
			readListeners(table, ports)
			table.Close()
		}
	}
	return slices.Contains(slices.Collect(maps.Values(ports)), port)
}

func (n *network) listeners() map[string]int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.tables == nil && !n.closed {
		for _, ipv6 := range []bool{false, true} {
			if table, err := n.conn.SocketTable(ipv6); err == nil {
				n.tables = append(n.tables, table)
			}
		}
	}
	ports := map[string]int{}
	for _, table := range n.tables {
		readListeners(io.NewSectionReader(table, 0, math.MaxInt64), ports)
	}
	return ports
}

// ports lists the ports on which the family listens. It looks for a socket's owner only
// the first time it sees the socket, since that means reading the descriptors of every
// process in the family.
func (g *pathGuard) ports(family func() []int) (ports []int) {
	if !g.conn.Namespaces || g.running.Err() != nil {
		return nil
	}
	listeners := g.sandbox.sharedNetwork(g.conn).listeners()
	g.mu.Lock()
	defer g.mu.Unlock()
	var held map[string]bool
	owned := map[string]bool{}
	for inode, port := range listeners {
		own, seen := g.sockets[inode]
		if !seen {
			if held == nil {
				held = socketsOf(family())
			}
			own = held[inode]
		}
		if owned[inode] = own; own {
			ports = append(ports, port)
		}
	}
	g.sockets = owned
	slices.Sort(ports)
	return slices.Compact(ports)
}

func socketsOf(pids []int) map[string]bool {
	inodes := map[string]bool{}
	for _, pid := range pids {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		entries, _ := readDir(dir) // it may have ended
		for _, e := range entries {
			target, _ := os.Readlink(dir + e.Name()) // it may have been closed
			if inode, ok := strings.CutPrefix(target, "socket:["); ok {
				inodes[strings.TrimSuffix(inode, "]")] = true
			}
		}
	}
	return inodes
}

func (g *pathGuard) publish(port int) error {
	if g.running.Err() != nil {
		return errors.New("the process has ended")
	}
	n := g.sandbox.sharedNetwork(g.conn)
	stop, err := forwardLoopback(
		func(ipv6 bool) (net.Listener, error) {
			if ipv6 {
				return net.ListenTCP("tcp6", &net.TCPAddr{IP: net.IPv6loopback, Port: port})
			}
			return net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
		},
		func() (net.Conn, error) {
			conn, err := n.dial(false, port)
			if err != nil {
				return n.dial(true, port)
			}
			return conn, nil
		})
	if err == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.stopPublishing = append(g.stopPublishing, stop); g.ended {
			stop()
		}
	}
	return err
}

// dial connects to a port of the sandbox's loopback.
func (n *network) dial(ipv6 bool, port int) (net.Conn, error) {
	socket, err := n.conn.Socket(n.namespace, ipv6)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	fd, limit := int(socket.Fd()), unix.NsecToTimeval(limits.ProxyDial.Nanoseconds())
	if err := cmp.Or(unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &limit), unix.Connect(fd, loopback(ipv6, port))); err != nil {
		return nil, err
	}
	return net.FileConn(socket)
}
