package helper

import (
	"encoding/binary"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Flags are the switches of a [Request].
type Flags uint

// The switches.
const (
	// Exec lets the process start others, and gives it a temp folder, a
	// loopback and terminals of the sandbox's own.
	Exec Flags = 1 << iota
	// HostNetwork leaves it in the machine's network.
	HostNetwork
	// Alone makes it the first process of a PID namespace of its own.
	Alone
	// PrivateTmp puts the sandbox's own folder in the place of /tmp.
	PrivateTmp
	// ownNetwork puts it in the network namespace that is passed along last.
	ownNetwork
	// OwnTemp gives it a temp folder that no other process shares.
	OwnTemp
	// refresh asks only for Protected and Hidden to be covered, in the mount
	// namespace that is passed along.
	refresh
	// poll asks which of Hidden were touched, in the same way.
	poll
	// These ask for a descriptor in a network namespace, and start nothing.
	newNetwork
	socket4
	socket6
	socketTable
)

// Request describes a process and its confinement. Paths are absolute, and
// those that do not exist are passed over.
type Request struct {
	Path, Dir string
	Args, Env []string
	Memory    int64
	Flags     Flags

	// Read, Run and Write are what it may read, also execute, and also change.
	Read, Run, Write []string
	// Closed folders stay so, even where they lie below one of Read or Run.
	Closed []string
	// Protected paths are read-only and Hidden ones cannot be opened, whatever
	// the lists above say. Pinned folders cannot be renamed or removed.
	Protected, Hidden, Pinned []string
	// Watched are those of Hidden about which [Conn.Touched] can be asked.
	Watched []string
	// Replaced holds pairs: a file, and the one that is seen in its place.
	Replaced []string
	// Kept are entries of the real /tmp and /dev/shm that stay in sight.
	Kept []string
	// Layers, if any, are seen in place of Dir, the first on top. What the
	// process writes there changes none of them.
	Layers []string
	// Scratch are those of Write whose changes end with the process.
	Scratch []string
}

func (r *Request) lists() []*[]string {
	return []*[]string{&r.Args, &r.Env, &r.Read, &r.Run, &r.Write, &r.Closed, &r.Protected, &r.Hidden, &r.Pinned, &r.Watched, &r.Replaced, &r.Kept, &r.Layers, &r.Scratch}
}

// encode does not use JSON, which would mangle names that are not UTF-8.
func (r *Request) encode() []string {
	words := []string{r.Path, r.Dir, strconv.FormatInt(r.Memory, 10), strconv.Itoa(int(r.Flags))}
	for _, list := range r.lists() {
		words = append(append(words, strconv.Itoa(len(*list))), *list...)
	}
	return words
}

// decode trusts its input, which only encode can have written.
func decode(words []string) *Request {
	r := &Request{Path: words[0], Dir: words[1], Memory: number(words[2]), Flags: Flags(number(words[3]))}
	words = words[4:]
	for _, list := range r.lists() {
		end := 1 + number(words[0])
		*list, words = words[1:end:end], words[end:]
	}
	return r
}

func number(word string) int64 {
	n, _ := strconv.ParseInt(word, 10, 64) // written by strconv
	return n
}

// message is what travels on the socket. A reply's first word is its error, or empty.
type message struct {
	words []string
	fds   []int
	// pid travels as credentials, which the kernel translates between PID namespaces.
	pid int
}

// maxFiles is the most that the kernel passes in one message.
const maxFiles = 253

var errNUL = errors.New("an argument or a variable holds a NUL byte")

func send(socket int, m message) error {
	data := make([]byte, 4, 8<<10)
	for _, word := range m.words {
		if strings.Contains(word, "\x00") {
			return errNUL
		}
		data = append(append(data, word...), 0)
	}
	binary.NativeEndian.PutUint32(data, uint32(len(data)-4))
	var control []byte
	if len(m.fds) > 0 {
		control = unix.UnixRights(m.fds...)
	}
	if m.pid != 0 {
		control = append(control, unix.UnixCredentials(&unix.Ucred{Pid: int32(m.pid), Uid: uint32(unix.Getuid()), Gid: uint32(unix.Getgid())})...)
	}
	for len(data) > 0 {
		n, err := unix.SendmsgN(socket, data, control, nil, unix.MSG_NOSIGNAL)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return err
		}
		data, control = data[n:], nil
	}
	return nil
}

func receive(socket int) (m message, err error) {
	var size [4]byte
	if err := m.fill(socket, size[:]); err != nil {
		return m, err
	}
	data := make([]byte, binary.NativeEndian.Uint32(size[:]))
	if err := m.fill(socket, data); err != nil {
		return m, err
	}
	m.words = strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
	return m, nil
}

func (m *message) fill(socket int, data []byte) error {
	control := make([]byte, unix.CmsgSpace(4*maxFiles)+unix.CmsgSpace(unix.SizeofUcred))
	for len(data) > 0 {
		n, controlSize, _, _, err := unix.Recvmsg(socket, data, control, unix.MSG_CMSG_CLOEXEC)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return err
		case n == 0:
			return io.EOF
		}
		data = data[n:]
		parts, err := unix.ParseSocketControlMessage(control[:controlSize])
		if err != nil {
			return err
		}
		for _, part := range parts {
			if fds, err := unix.ParseUnixRights(&part); err == nil {
				m.fds = append(m.fds, fds...)
			} else if cred, err := unix.ParseUnixCredentials(&part); err == nil && m.pid == 0 {
				m.pid = int(cred.Pid)
			}
		}
	}
	return nil
}

func closeAll(fds ...int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}
