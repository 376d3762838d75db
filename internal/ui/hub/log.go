package hub

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sort"
	"strconv"
	"sync"
	"time"

	"github.com/mentask-go/mentask/event"
)

// eventLog holds the events of one conversation, in an append-only file. Each line is
// the time in Unix microseconds, a space, and the event as JSON. An event's number is
// its line number, so it stays the same when the server restarts. Every reader has its
// own cursor, so a slow one blocks nobody and costs no memory.
type eventLog struct {
	file *os.File

	mu sync.Mutex
	// count events fill the first size bytes, and the last was written at latest.
	count, size int64
	latest      time.Time
	// turns holds the position before each prompt event.
	turns []cursor
	// grown is closed and replaced when an event is added.
	grown chan struct{}
	// err is why an event could not be written.
	err error
}

// openLog passes each stored event to visit, and drops a last line that is incomplete
// because the server was killed.
func openLog(path string, visit func(event []byte)) (*eventLog, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	l := &eventLog{file: file, grown: make(chan struct{})}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return l, file.Truncate(l.size)
		} else if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		at, event := splitLine(line)
		micros, _ := strconv.ParseInt(string(at), 10, 64) // a damaged time counts as long ago
		if isType(event, PromptEvent) {
			l.turns = append(l.turns, cursor{l, l.count, l.size})
		}
		l.count, l.size, l.latest = l.count+1, l.size+int64(len(line)), time.UnixMicro(micros)
		visit(event)
	}
}

// isType reports whether an encoded event has type t. The type is always the first
// field, so nothing is decoded.
func isType(data []byte, t event.Type) bool {
	rest, _ := bytes.CutPrefix(data, []byte(`{"type":"`))
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(name) == string(t)
}

func splitLine(line []byte) (at, event []byte) {
	at, event, _ = bytes.Cut(line[:len(line)-1], []byte(" "))
	return at, event
}

// add writes events, and returns the number of the last.
func (l *eventLog) add(events ...any) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	var lines []byte
	turns := l.turns
	for i, e := range events {
		data, err := json.Marshal(e)
		if isType(data, PromptEvent) {
			turns = append(turns, cursor{l, l.count + int64(i), l.size + int64(len(lines))})
		}
		l.err = cmp.Or(l.err, err)
		lines = fmt.Appendf(lines, "%d %s\n", now.UnixMicro(), data)
	}
	if l.err == nil {
		_, l.err = l.file.WriteAt(lines, l.size)
	}
	if l.err == nil {
		l.count, l.size, l.latest = l.count+int64(len(events)), l.size+int64(len(lines)), now
		l.turns = turns
	}
	close(l.grown)
	l.grown = make(chan struct{})
	return l.count
}

// state returns the log's length in events, and when it last grew.
func (l *eventLog) state() (count int64, latest time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count, l.latest
}

// takeError returns why events were lost, and lets the log try again.
func (l *eventLog) takeError() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.err
	l.err = nil
	return err
}

// cursor is a reader's position in a log: after count events, which fill offset bytes.
type cursor struct {
	log           *eventLog
	count, offset int64
}

// turnsBack returns the position before the nth latest turn that starts at or before the
// numbered event. If that is the first turn, or there are fewer, it returns the log's
// beginning.
func (l *eventLog) turnsBack(number int64, n int) cursor {
	l.mu.Lock()
	defer l.mu.Unlock()
	started := sort.Search(len(l.turns), func(i int) bool { return l.turns[i].count >= number })
	if started <= n {
		return cursor{log: l}
	}
	return l.turns[started-n]
}

// read passes on the events that are new to the cursor. The channel is closed
// when there are more.
func (c *cursor) read(visit func(number int64, event []byte) error) (<-chan struct{}, error) {
	c.log.mu.Lock()
	size, grown, failure := c.log.size, c.log.grown, c.log.err
	c.log.mu.Unlock()
	for lines := bufio.NewReader(io.NewSectionReader(c.log.file, c.offset, size-c.offset)); c.offset < size; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		c.count, c.offset = c.count+1, c.offset+int64(len(line))
		_, event := splitLine(line)
		if err := visit(c.count, event); err != nil {
			return nil, err
		}
	}
	return grown, failure
}

// close wakes the readers, which then get an error.
func (l *eventLog) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = os.ErrClosed
	close(l.grown)
	l.grown = make(chan struct{})
	return l.file.Close()
}
