package worker

import (
	"os"
	"syscall"
	"time"
)

// capture collects what a plugin prints during one call.
type capture struct {
	pipe  *os.File
	limit int
	live  func(string)

	text    []byte
	stopped chan struct{}
}

// startCapture calls full when the limit is passed.
func startCapture(pipe *os.File, limit int, live func(string), full func()) *capture {
	c := &capture{pipe: pipe, limit: limit, live: live, stopped: make(chan struct{})}
	_ = pipe.SetReadDeadline(time.Time{}) // fails only if the pipe is closed, as the read will
	go func() {
		defer close(c.stopped)
		if c.readFrom(pipe.Read); c.overflowed() {
			full()
		}
	}()
	return c
}

func (c *capture) readFrom(read func([]byte) (int, error)) {
	buf := make([]byte, 16<<10)
	for !c.overflowed() {
		n, err := read(buf)
		if err != nil || n == 0 {
			return
		}
		if c.text = append(c.text, buf[:n]...); c.live != nil {
			c.live(string(buf[:n]))
		}
	}
}

func (c *capture) overflowed() bool { return len(c.text) > c.limit }

// finish returns the text. All that was printed before the worker answered is
// in the pipe by now, so it needs no end mark that a plugin could imitate.
func (c *capture) finish() string {
	_ = c.pipe.SetReadDeadline(time.Unix(1, 0))
	<-c.stopped
	if raw, err := c.pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			c.readFrom(func(buf []byte) (int, error) { return syscall.Read(int(fd), buf) })
		})
	}
	return string(c.text[:min(len(c.text), c.limit)])
}
