package shelltool

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// Each end is kept with a margin that is dropped after scrubbing, so that a cut
// leaves no half of a secret behind.
const (
	headBytes = limits.OutputHead + limits.SecretBytes
	tailBytes = limits.OutputTail + limits.SecretBytes
)

// output reads what a command prints, in bounded memory.
type output struct {
	pipe *os.File
	raw  syscall.RawConn

	mu    sync.Mutex
	chunk []byte
	eof   bool
	saved *saver
	// head and tail are the ends of what the model has not seen, and size is its length.
	head, tail []byte
	size       int
	// live is the end of what the user has not seen, and liveSize is its length.
	live     []byte
	liveSize int
	// last is the end of all the output.
	last []byte
}

func newOutput(pipe *os.File, saved *saver) *output {
	raw, _ := pipe.SyscallConn() // fails only for a nil file
	return &output{pipe: pipe, raw: raw, saved: saved, chunk: make([]byte, 4<<10)}
}

// follow reads until every writer has closed the pipe, or until close.
func (o *output) follow() {
	for eof := false; !eof; {
		err := o.raw.Read(func(fd uintptr) bool {
			var empty bool
			eof, empty = o.readSome(fd)
			return !empty
		})
		eof = eof || err != nil
	}
	o.pipe.Close()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.eof, o.chunk = true, nil
	o.saved.finish()
}

// readSome does not block: the pipe is in Go's poller.
func (o *output) readSome(fd uintptr) (eof, empty bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.eof {
		return true, false
	}
	n, err := syscall.Read(int(fd), o.chunk)
	switch {
	case errors.Is(err, syscall.EAGAIN):
		return false, true
	case errors.Is(err, syscall.EINTR):
		return false, false
	case n <= 0:
		o.eof = true
		return true, false
	}
	o.add(o.chunk[:n])
	if n == len(o.chunk) && n < pipeBytes {
		o.chunk = make([]byte, pipeBytes)
	}
	return false, false
}

// pipeBytes is what a pipe holds.
const pipeBytes = 64 << 10

// drain reads what is in the pipe now, however far behind follow is, and
// reports whether that was the end.
func (o *output) drain() (eof bool) {
	err := o.raw.Control(func(fd uintptr) {
		// Bounded, since a writer may be as fast as we are. A pipe can be enlarged to 1 MB.
		for range 1<<20/pipeBytes + 1 {
			var empty bool
			if eof, empty = o.readSome(fd); eof || empty {
				return
			}
		}
	})
	return eof || err != nil
}

// close gives up on writers that could not be stopped.
func (o *output) close() {
	o.drain()
	o.pipe.Close()
}

func (o *output) add(data []byte) {
	o.saved.add(data)
	o.size += len(data)
	o.last = appendLast(o.last, data, limits.JobLastBytes+limits.SecretBytes)
	o.live, o.liveSize = appendLast(o.live, data, limits.ProgressBytes+limits.SecretBytes), o.liveSize+len(data)
	n := min(len(data), headBytes-len(o.head))
	o.head = append(o.head, data[:n]...)
	o.tail = appendLast(o.tail, data[n:], tailBytes)
}

// appendLast appends data to buf and keeps the last limit bytes.
func appendLast(buf, data []byte, limit int) []byte {
	data = data[max(0, len(data)-limit):]
	if over := len(buf) + len(data) - limit; over > 0 {
		buf = buf[:copy(buf, buf[over:])]
	}
	return append(buf, data...)
}

// take returns the output since the last take, less its middle if it is long.
func (o *output) take() string {
	o.drain()
	o.mu.Lock()
	defer o.mu.Unlock()
	head, tail, size := string(o.head), string(o.tail), o.size
	o.head, o.tail, o.size, o.live, o.liveSize = nil, nil, 0, nil, 0
	if size == len(head)+len(tail) {
		return stripANSI(head + tail)
	}
	if o.eof {
		o.saved.finish()
	}
	head, tail = o.saved.scrub(head), trimCutStart(o.saved.scrub(tail))
	head = head[:max(0, len(head)-limits.SecretBytes)]
	if i := strings.LastIndexByte(head, '\n'); i > len(head)/2 {
		head = head[:i]
	}
	return fmt.Sprintf("%s\n[… %d bytes left out; %s …]\n%s", head, max(0, size-len(head)-len(tail)), o.saved.location(), tail)
}

// stripANSI drops colours and other escape sequences.
func stripANSI(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return ansi.Strip(text)
}

// lastLines returns the end of the output, whether it has been taken or not.
func (o *output) lastLines() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := o.saved.scrub(string(o.last))
	if len(o.last) == limits.JobLastBytes+limits.SecretBytes {
		text = trimCutStart(text)
	}
	lines := strings.Split(strings.TrimSpace(termtext.Clean(text[max(0, len(text)-limits.JobLastBytes):])), "\n")
	return strings.Join(lines[max(0, len(lines)-limits.JobLastLines):], "\n")
}

// mentions reports whether the latest output holds text.
func (o *output) mentions(text string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return bytes.Contains(o.last, []byte(text))
}

// trimCutStart is for a text whose beginning was cut off. It drops the margin that
// may hold half a secret, and the rest of that line if it is short.
func trimCutStart(text string) string {
	text = text[min(len(text), limits.SecretBytes):]
	if i := strings.IndexByte(text, '\n'); i < len(text)/2 {
		return text[i+1:]
	}
	return text
}

// progress returns the latest output that has not been shown. It holds back an
// unfinished word, which could be half a secret or half a character.
func (o *output) progress() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	end := bytes.LastIndexAny(o.live, " \t\r\n") + 1
	if end == 0 {
		return ""
	}
	text := o.saved.scrub(string(o.live[:end]))
	if o.liveSize > len(o.live) {
		text = "\n…\n" + trimCutStart(text)
	}
	o.live = o.live[:copy(o.live, o.live[end:])]
	o.liveSize = len(o.live)
	return strings.ToValidUTF8(text, "\uFFFD")
}
