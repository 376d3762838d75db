package helper

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// ErrGone says that the helper has died, and with namespaces all that it started.
var ErrGone = errors.New("the sandbox's helper process has ended")

// Config says which of the kernel's means a helper uses.
type Config struct {
	Namespaces bool
	// Landlock is the version of its ABI, from [LandlockVersion].
	Landlock int
	// Temp is the temp folder as confined processes see it. With namespaces it
	// must be [PrivateTemp]; without, the helper removes it when it ends.
	Temp string
}

// Conn is a running helper. It is safe for concurrent use.
type Conn struct {
	Config
	process *os.Process

	mu     sync.Mutex
	socket int // -1 once closed
}

// Launch starts a helper, which ends when the connection closes.
func Launch(config Config) (*Conn, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	c := &Conn{Config: config, socket: pair[0]}
	if err := c.launch(os.NewFile(uintptr(pair[1]), "helper")); err != nil {
		unix.Close(c.socket)
		return nil, err
	}
	if _, err := c.reply(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) launch(socket *os.File) error {
	defer socket.Close()
	if err := unix.SetsockoptInt(c.socket, unix.SOL_SOCKET, unix.SO_PASSCRED, 1); err != nil {
		return err
	}
	sys := &syscall.SysProcAttr{Setsid: true}
	if c.Namespaces {
		sys.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
		sys.UidMappings, sys.GidMappings = idMap("uid_map", os.Geteuid()), idMap("gid_map", os.Getegid())
		// An overlay needs CAP_DAC_OVERRIDE for its work folder, which the kernel makes with mode 0.
		sys.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SETPCAP, unix.CAP_DAC_READ_SEARCH, unix.CAP_DAC_OVERRIDE}
	}
	err := send(c.socket, message{words: []string{strconv.FormatBool(c.Namespaces), strconv.Itoa(c.Landlock), c.Temp}})
	if err != nil {
		return err
	}
	c.process, err = os.StartProcess("/proc/self/exe", []string{processName}, &os.ProcAttr{
		Dir: "/", Sys: sys, Files: []*os.File{socket},
		// Two threads always sit in blocking calls, and must not hold up a third.
		Env: []string{"GOMAXPROCS=4", "GOGC=25"},
	})
	return err
}

// idMap keeps every id what it is. Root maps all that it has, or it would lose
// access to a workspace that another user owns, as is usual in a container.
func idMap(file string, own int) []syscall.SysProcIDMap {
	text, err := os.ReadFile("/proc/self/" + file)
	if err != nil || os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var ranges []syscall.SysProcIDMap
	for f := strings.Fields(string(text)); len(f) >= 3; f = f[3:] {
		first := int(number(f[0]))
		ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: int(number(f[2]))})
	}
	return ranges
}

// Child is a process that the helper started, as the leader of a session.
type Child struct {
	Pid int
	// Mounts is its mount namespace, or nil without namespaces. The caller
	// closes it; until then the kernel does not spend time on taking it apart.
	Mounts *os.File
	status *os.File
}

// Start starts a process with files as its descriptors. Network is from
// [Conn.NewNetwork], or nil.
func (c *Conn) Start(r *Request, files []*os.File, network *os.File) (*Child, error) {
	if network != nil {
		r.Flags |= ownNetwork
		files = append(files[:len(files):len(files)], network)
	}
	status, report, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer report.Close()
	m, err := c.call(r, append([]*os.File{report}, files...))
	if err != nil {
		status.Close()
		return nil, err
	}
	if !c.Namespaces {
		return &Child{Pid: int(number(m.words[1])), status: status}, nil
	}
	if len(m.fds) == 0 {
		_ = unix.Kill(m.pid, unix.SIGKILL) // it may have ended
		status.Close()
		return nil, unix.EMFILE // the only reason for which the kernel drops one
	}
	return &Child{Pid: m.pid, Mounts: os.NewFile(uintptr(m.fds[0]), "mounts"), status: status}, nil
}

// Wait blocks until the child has exited. Call it once.
func (c *Child) Wait() syscall.WaitStatus {
	defer c.status.Close()
	var status [4]byte
	if _, err := io.ReadFull(c.status, status[:]); err != nil {
		return syscall.WaitStatus(unix.SIGKILL) // it went with the helper
	}
	return syscall.WaitStatus(binary.NativeEndian.Uint32(status[:]))
}

// Cover protects and hides more paths in the mount namespace of a running child.
func (c *Conn) Cover(child *Child, protected, hidden []string) error {
	_, err := c.call(&Request{op: opCover, Protected: protected, Hidden: hidden}, []*os.File{child.Mounts})
	return err
}

func (c *Conn) call(r *Request, files []*os.File) (message, error) {
	defer runtime.KeepAlive(files)
	m := message{words: r.encode()}
	for _, f := range files {
		m.fds = append(m.fds, int(f.Fd()))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.socket < 0 {
		return message{}, ErrGone
	}
	if err := send(c.socket, m); errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ECONNRESET) {
		return message{}, ErrGone
	} else if err != nil {
		return message{}, err
	}
	return c.reply()
}

func (c *Conn) reply() (message, error) {
	m, err := receive(c.socket)
	switch {
	case errors.Is(err, unix.ECONNRESET):
		return m, ErrGone // it died with the request unread
	case err != nil:
		return m, errors.New("the sandbox's helper process ended without an answer")
	case m.words[0] != "":
		return m, errors.New(m.words[0])
	}
	return m, nil
}

// Close ends the helper, and returns when it is gone.
func (c *Conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.socket >= 0 {
		unix.Close(c.socket)
		c.socket = -1
		_, _ = c.process.Wait() // how it ended changes nothing
	}
}
