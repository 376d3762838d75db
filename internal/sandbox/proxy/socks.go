package proxy

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
	"time"
)

// The numbers of RFC 1928 and RFC 1929.
const (
	socksVersion, socksLoginVersion                           = 5, 1
	socksByPassword, socksNoMethod                            = 2, 0xff
	socksConnect                                              = 1
	socksIPv4, socksName, socksIPv6                           = 1, 3, 4
	socksOK, socksRefused, socksUnreachable, socksUnsupported = 0, 2, 4, 7
)

// socksPeer reads and writes a handshake. After an error it reads zeros.
type socksPeer struct {
	conn net.Conn
	err  error
}

func (p *socksPeer) read(n int) []byte {
	data := make([]byte, n)
	if p.err == nil {
		_, p.err = io.ReadFull(p.conn, data)
	}
	return data
}

// readCounted reads a length and as many bytes.
func (p *socksPeer) readCounted() []byte { return p.read(int(p.read(1)[0])) }

func (p *socksPeer) write(data ...byte) {
	if p.err == nil {
		_, p.err = p.conn.Write(data)
	}
}

func (p *socksPeer) reply(code byte) { p.write(socksVersion, code, 0, socksIPv4, 0, 0, 0, 0, 0, 0) }

func (s *Server) serveSOCKS(conn net.Conn) {
	p := &socksPeer{conn: conn}
	p.read(1)
	if !slices.Contains(p.readCounted(), socksByPassword) {
		p.write(socksVersion, socksNoMethod)
		return
	}
	p.write(socksVersion, socksByPassword)
	p.read(1)
	p.readCounted() // the user name, which is ignored
	c, ok := s.client(string(p.readCounted()))
	if !ok {
		p.write(socksLoginVersion, socksRefused)
		return
	}
	p.write(socksLoginVersion, socksOK)

	request, host := p.read(4), ""
	switch request[3] {
	case socksIPv4:
		host = net.IP(p.read(net.IPv4len)).String()
	case socksIPv6:
		host = net.IP(p.read(net.IPv6len)).String()
	case socksName:
		host = string(p.readCounted())
	}
	port := binary.BigEndian.Uint16(p.read(2))
	if p.err != nil || request[1] != socksConnect || conn.SetReadDeadline(time.Time{}) != nil {
		p.reply(socksUnsupported)
		return
	}
	to, err := s.dialer.Connect(c.ctx, c.judge, net.JoinHostPort(host, strconv.Itoa(int(port))))
	if _, refused := errors.AsType[*RefusedError](err); refused {
		p.reply(socksRefused)
	} else if err != nil {
		p.reply(socksUnreachable)
	} else {
		p.reply(socksOK)
		join(c.ctx, conn, to)
	}
}
