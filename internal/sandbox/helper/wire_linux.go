package helper

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"golang.org/x/sys/unix"
)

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
