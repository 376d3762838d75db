package helper

import (
	"os"

	"golang.org/x/sys/unix"
)

// NewNetwork returns a network namespace that holds only a loopback. The caller closes it.
func (c *Conn) NewNetwork() (*os.File, error) { return c.descriptor(&Request{op: opNewNetwork}, nil) }

// Socket returns a TCP socket that belongs to a namespace from [Conn.NewNetwork],
// or with nil to the one that commands share. Whoever holds it can listen or
// connect there.
func (c *Conn) Socket(network *os.File, ipv6 bool) (*os.File, error) {
	if ipv6 {
		return c.descriptor(&Request{op: opSocket6}, network)
	}
	return c.descriptor(&Request{op: opSocket4}, network)
}

// SocketTable opens /proc/net/tcp, or tcp6, of the namespace that commands share.
func (c *Conn) SocketTable(ipv6 bool) (*os.File, error) {
	if ipv6 {
		return c.descriptor(&Request{op: opSocketTable, Path: "tcp6"}, nil)
	}
	return c.descriptor(&Request{op: opSocketTable, Path: "tcp"}, nil)
}

func (c *Conn) descriptor(r *Request, network *os.File) (*os.File, error) {
	var files []*os.File
	if network != nil {
		files = append(files, network)
	}
	m, err := c.call(r, files)
	if err != nil {
		return nil, err
	}
	if len(m.fds) == 0 {
		return nil, unix.EMFILE // the only reason for which the kernel drops one
	}
	return os.NewFile(uintptr(m.fds[0]), "network"), nil
}

// openInNetwork opens the descriptor that a network request asks for. It moves the
// calling thread to that namespace.
func (s *server) openInNetwork(r *Request, given []int) (int, error) {
	if r.op == opNewNetwork {
		return makeNetwork()
	}
	network := s.network
	if len(given) > 0 {
		network = given[0]
	}
	if err := enterNetwork(network); err != nil {
		return -1, err
	}
	if r.op == opSocketTable {
		fd, err := unix.Open("/proc/thread-self/net/"+r.Path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		return fd, failed("open", r.Path, err)
	}
	family := unix.AF_INET
	if r.op == opSocket6 {
		family = unix.AF_INET6
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	return fd, failed("socket", "", err)
}

func enterNetwork(network int) error {
	return failed("enter the network namespace", "", unix.Setns(network, unix.CLONE_NEWNET))
}

// makeNetwork moves the calling thread to a new namespace, and returns that.
func makeNetwork() (int, error) {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return -1, failed("make a network namespace", "", err)
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, failed("socket", "", err)
	}
	defer unix.Close(socket)
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return -1, err
	}
	lo.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, lo); err != nil {
		return -1, failed("bring up", "lo", err)
	}
	return openNamespace("net")
}
