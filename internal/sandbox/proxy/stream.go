package proxy

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// Forward joins each connection that l accepts to one from dial. It returns when
// l is closed; the connections go on until they end.
func Forward(l net.Listener, dial func() (net.Conn, error)) {
	accept(l, func(from net.Conn) {
		defer from.Close()
		if to, err := dial(); err == nil {
			join(context.Background(), from, to)
		}
	})
}

// accept hands each connection to a goroutine until l is closed. Past
// [limits.ProxyConnections], new ones are closed at once.
func accept(l net.Listener, serve func(net.Conn)) {
	slots := make(chan struct{}, limits.ProxyConnections)
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(limits.ProxyAcceptPause)
			continue
		}
		select {
		case slots <- struct{}{}:
			go func() {
				serve(conn)
				<-slots
			}()
		default:
			conn.Close()
		}
	}
}

// join copies both ways, passing on the end of each direction, and closes both connections.
func join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() { a.Close(); b.Close() }
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	pass := func(to, from net.Conn) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			closeBoth()
		}
	}
	var wg sync.WaitGroup
	wg.Go(func() { pass(a, b) })
	pass(b, a)
	wg.Wait()
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

// bufferedConn is a connection whose first bytes may be in a buffer.
type bufferedConn struct {
	net.Conn
	buffered *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.buffered.Read(p) }

func (c bufferedConn) CloseWrite() error { return closeWrite(c.Conn) }
