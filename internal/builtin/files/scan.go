package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/builtin/files/linematch"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

var errBinary = errors.New("binary file")

// scanner searches one file at a time through a buffer that it keeps.
type scanner struct {
	pattern *linematch.Matcher
	buf     []byte
	// mayHaveMissed is set when the pattern has a character beyond ASCII and the file
	// is not UTF-8, so that it may hold that character in other bytes.
	mayHaveMissed bool
}

func newScanner(p *linematch.Pattern) *scanner {
	return &scanner{pattern: p.Matcher(), buf: make([]byte, 128<<10)}
}

// foundFunc is given a matching line and where the match starts in it. It
// reports whether to go on.
type foundFunc func(number int, line []byte, offset int) bool

func (s *scanner) scan(ctx context.Context, r io.Reader, found foundFunc) error {
	s.mayHaveMissed = false
	n, end, err := fill(r, s.buf)
	if err != nil {
		return err
	}
	if codec, _ := textfile.CodecOf(s.buf[:n], ""); codec.Marked() { // only a name can be unknown
		r = codec.Reader(io.MultiReader(bytes.NewReader(bytes.Clone(s.buf[:n])), r))
		if n, end, err = fill(r, s.buf); err != nil {
			return err
		}
	}
	if isBinary(s.buf[:n]) {
		return errBinary
	}
	at := position{line: 1}
	for {
		// stop ends the whole lines in the buffer, and next is where to go on from.
		stop, next := n, n
		if !end {
			stop = bytes.LastIndexByte(s.buf[:n], '\n') + 1
			next = stop
		}
		if !end && stop == 0 && len(s.buf) >= limits.SearchLineWindow {
			stop, next = n, n-limits.SearchOverlap
		}
		if stop > 0 && !s.lines(s.buf[:stop], &at, end, found) || end {
			return nil
		}
		if next == 0 {
			s.buf = append(s.buf, make([]byte, len(s.buf))...)
		} else {
			n = copy(s.buf, s.buf[next:n])
		}
		var more int
		if more, end, err = fill(r, s.buf[n:]); err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		n += more
	}
}

// position is how far a scan has come.
type position struct {
	line int
	// reported keeps a line that spans several windows from being found twice.
	reported int
}

func (s *scanner) lines(text []byte, at *position, last bool, found foundFunc) bool {
	s.mayHaveMissed = s.mayHaveMissed || !isASCII(s.pattern.String()) && !utf8.Valid(text)
	counted := 0
	for m := range s.pattern.Lines(text) {
		at.line, counted = at.line+bytes.Count(text[counted:m.Start], []byte("\n")), m.Start
		if at.line != at.reported && !found(at.line, text[m.Start:m.End], m.Offset) {
			return false
		}
		at.reported = at.line
	}
	if !last {
		at.line += bytes.Count(text[counted:], []byte("\n"))
	}
	return true
}

func fill(r io.Reader, buf []byte) (n int, end bool, err error) {
	n, err = io.ReadFull(r, buf)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return n, true, nil
	}
	return n, false, err
}
